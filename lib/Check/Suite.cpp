//===- Suite.cpp - Compiled cases, and their folder on disk ---------------===//
//
// The folder holds `suite.json`, and each module's bundle compressed by zlib.
//
//===----------------------------------------------------------------------===//

#include "Check/Suite.h"

#include "Check/Sweep.h"
#include "Support/Error.h"
#include "Support/Input.h"
#include "Support/JSONReader.h"
#include "Support/Output.h"
#include "Support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

#include <functional>

using namespace llvm;

namespace gpuatomic::check {

static std::string getManifestPath(StringRef folder) {
  return (folder + "/suite.json").str();
}

static std::string getModulePath(StringRef folder, size_t position) {
  return formatv("{0}/module{1}.gab.z", folder, position);
}

/// Ties a module's file to its manifest, whose kernels it must match.
static std::string getHash(StringRef bundle) {
  return utohexstr(xxh3_64bits(bundle));
}

static Error checkZlib() {
  if (compression::zlib::isAvailable())
    return Error::success();
  return makeError("prepared folders need an LLVM that was built with zlib");
}

std::vector<Outcome> Suite::getOutcomes() const {
  std::vector<Outcome> outcomes = dropped;
  for (const Module &module : modules)
    for (const KernelCases &cases : module.kernels)
      append_range(outcomes, cases);
  return outcomes;
}

static json::Array toJSON(ArrayRef<Outcome> outcomes) {
  json::Array array;
  for (const Outcome &outcome : outcomes) {
    bool isCompiled = outcome.status == Status::Pending;
    array.push_back(json::Array{
        outcome.subject.getName(), getName(outcome.status),
        toJSONString(isCompiled ? outcome.strategy : outcome.detail)});
  }
  return array;
}

Error Suite::save(StringRef folder) const {
  if (Error error = checkZlib())
    return error;
  OutputFiles files;
  json::Array entries;
  for (auto [position, module] : enumerate(modules)) {
    SmallVector<uint8_t, 0> packed;
    compression::zlib::compress(arrayRefFromStringRef(module.bundle), packed);
    if (Error error =
            files.add(getModulePath(folder, position), toStringRef(packed)))
      return error;
    json::Array kernels;
    for (const KernelCases &cases : module.kernels)
      kernels.push_back(toJSON(cases));
    entries.push_back(json::Object{{"bytes", module.bundle.size()},
                                   {"hash", getHash(module.bundle)},
                                   {"kernels", std::move(kernels)}});
  }
  json::Value manifest = json::Object{{"version", layoutVersion},
                                      {"target", target.toJSON()},
                                      {"source", getName(language)},
                                      {"modules", std::move(entries)},
                                      {"dropped", toJSON(dropped)}};
  std::string text = formatv("{0}\n", manifest);
  if (Error error = files.add(getManifestPath(folder), StringRef(text)))
    return error;
  return files.commit();
}

static std::vector<Outcome> readOutcomes(const JSONReader &list,
                                         const StringMap<Case> &known,
                                         ArrayRef<Status> statuses) {
  SmallVector<StringRef> statusNames;
  for (Status status : statuses)
    statusNames.push_back(getName(status));

  std::vector<Outcome> outcomes;
  for (const JSONReader &entry : list.getElements()) {
    std::vector<JSONReader> fields = entry.getElements();
    auto found =
        fields.size() == 3 ? known.find(fields[0].getString()) : known.end();
    if (found == known.end()) {
      entry.fail("expected the name of a case, its status and a text");
      break;
    }
    Outcome outcome{found->second};
    outcome.status = statuses[fields[1].getChoice(statusNames)];
    (outcome.status == Status::Pending ? outcome.strategy : outcome.detail) =
        fields[2].getString();
    outcomes.push_back(std::move(outcome));
  }
  return outcomes;
}

static Expected<std::string> readBundle(StringRef path, size_t bytes,
                                        StringRef hash) {
  Expected<std::string> packed = readFile(path);
  if (!packed)
    return packed.takeError();
  SmallVector<uint8_t, 0> bundle;
  if (errorToBool(compression::zlib::decompress(arrayRefFromStringRef(*packed),
                                                bundle, bytes)) ||
      getHash(toStringRef(bundle)) != hash)
    return makeError(quote(path) + " is damaged, or from another suite");
  return toStringRef(bundle).str();
}

static void readSuite(const JSONReader &root, StringRef folder, Suite &suite) {
  if (root["version"].getInteger(0, INT64_MAX) != layoutVersion)
    return root.fail("another version of atomic-check prepared this folder");
  root.allowKeys({"version", "target", "source", "modules", "dropped"});
  Expected<Target> target = Target::fromJSON(root["target"].getString());
  if (!target)
    return root["target"].fail(target.takeError());
  suite.target = std::move(*target);
  suite.language = static_cast<Language>(root["source"].getChoice(
      {getName(Language::MLIR), getName(Language::LLVM)}));

  StringMap<Case> known;
  for (const Case &c :
       listCases(Coverage::Full, suite.language, suite.target.api))
    known.try_emplace(c.getName(), c);
  suite.dropped =
      readOutcomes(root["dropped"], known, {Status::Refused, Status::Failed});

  for (const JSONReader &entry : root["modules"].getElements()) {
    entry.allowKeys({"bytes", "hash", "kernels"});
    Expected<std::string> bundle = readBundle(
        getModulePath(folder, suite.modules.size()),
        entry["bytes"].getInteger(1, maxInputBytes), entry["hash"].getString());
    if (!bundle)
      return entry.fail(bundle.takeError());
    Module &module = suite.modules.emplace_back();
    module.bundle = std::move(*bundle);
    for (const JSONReader &kernel : entry["kernels"].getElements())
      module.kernels.push_back(readOutcomes(kernel, known, Status::Pending));
    if (module.kernels.empty() ||
        any_of(module.kernels, std::mem_fn(&KernelCases::empty)))
      return entry.fail("expected kernels that each have a case");
  }
}

Expected<Suite> Suite::load(StringRef folder) {
  if (Error error = checkZlib())
    return error;
  std::string path = getManifestPath(folder);
  Expected<std::string> text = readFile(path);
  if (!text)
    return text.takeError();
  Suite suite;
  if (Error error = JSONReader::read(*text, [&](const JSONReader &root) {
        readSuite(root, folder, suite);
      }))
    return addContext(path, std::move(error));
  return suite;
}

} // namespace gpuatomic::check
