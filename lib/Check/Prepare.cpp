//===- Prepare.cpp - Compiling the cases ----------------------------------===//

#include "Check/Prepare.h"

#include "Check/Source.h"
#include "Check/Workers.h"
#include "Support/Error.h"
#include "Support/Output.h"
#include "Support/RunCompiler.h"
#include "gpuatomic/Bundle/Bundle.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace gpuatomic::check {

// Drivers spend a fixed time on each module and on each kernel, but more than
// linear time on a kernel's length.
static constexpr size_t casesPerKernel = 12;
static constexpr size_t casesPerModule = 120;

/// Cases that are compiled with the same flags.
using Batch = std::vector<Outcome>;

static std::vector<Batch> makeBatches(ArrayRef<Case> cases) {
  // Cases that need no barrier get kernels without one, and relaxed ones get
  // kernels without other orders. Either would hold the optimiser back.
  using Key = std::pair<bool, bool>;
  std::map<Key, std::map<Key, Batch>> groups;
  for (const Case &c : cases)
    groups[{c.asLoop, c.optimized}]
          [{getWorkgroupBytes(c) != 0, c.order != Order::Relaxed}]
              .push_back({c});

  std::vector<Batch> batches;
  for (const auto &sameFlags : make_second_range(groups)) {
    batches.emplace_back();
    for (const Batch &alike : make_second_range(sameFlags)) {
      for (const Outcome &outcome : alike) {
        if (batches.back().size() == casesPerModule)
          batches.emplace_back();
        batches.back().push_back(outcome);
      }
    }
  }
  return batches;
}

/// Tells whether the op is of the sort that gets tables in workgroup memory.
/// Such a case has a kernel to itself, or the tables would be too small to use.
static bool onlyAccumulates(const Case &c) {
  return c.optimized && !c.usesResult && c.space == Space::Global &&
         c.order == Order::Relaxed && c.operation.kind < Kind::Assign;
}

static std::vector<KernelCases> makeKernels(const Batch &batch,
                                            const Target &target) {
  // The other half is left to the optimiser.
  unsigned room = target.workgroupMemoryBytes / 2, used = 0;
  std::vector<KernelCases> kernels, loners;
  for (const Outcome &outcome : batch) {
    if (onlyAccumulates(outcome.subject)) {
      loners.push_back({outcome});
      continue;
    }
    unsigned bytes = getWorkgroupBytes(outcome.subject);
    if (kernels.empty() || kernels.back().size() == casesPerKernel ||
        used + bytes > room) {
      kernels.emplace_back();
      used = 0;
    }
    kernels.back().push_back(outcome);
    used += bytes;
  }
  append_range(kernels, loners);
  return kernels;
}

static std::vector<std::string> getFlags(const Case &c) {
  std::vector<std::string> flags = {c.optimized ? "-O2" : "-O0"};
  if (c.asLoop)
    flags.emplace_back("--atomics=none");
  return flags;
}

static Expected<CompilerResult> compile(const Source &source,
                                        std::vector<std::string> arguments,
                                        const Target &target) {
  arguments.insert(arguments.end(), {"--target", target.toJSON(), "-"});
  return runCompiler(arguments, source.text);
}

/// Marks the cases at whose ops the compiler gave errors. Tells whether there
/// were any.
static bool markRefusals(StringRef diagnostics, const Source &source,
                         std::vector<KernelCases> &kernels) {
  Regex located("^[^:]*:([0-9]+):([0-9]+:)? error: (.*)$");
  bool any = false;
  for (StringRef text : split(diagnostics, '\n')) {
    SmallVector<StringRef, 4> parts;
    unsigned line = 0;
    if (!located.match(text, &parts) || !to_integer(parts[1], line))
      continue;
    auto owner = source.owners.find(line);
    if (owner == source.owners.end())
      continue;
    Outcome &outcome = kernels[owner->second.kernel][owner->second.position];
    if (outcome.status != Status::Refused)
      outcome.detail = parts[3].str();
    outcome.status = Status::Refused;
    any = true;
  }
  return any;
}

/// Moves the explanations out of the bundle, of which they are a large part.
static Expected<Module> makeModule(StringRef bytes, const Source &source,
                                   std::vector<KernelCases> kernels) {
  Expected<Bundle> bundle = Bundle::parse(bytes);
  if (!bundle)
    return bundle.takeError();
  for (const Explanation &explanation : bundle->explanations) {
    auto owner = source.owners.find(explanation.line);
    if (owner == source.owners.end())
      continue;
    Outcome &outcome = kernels[owner->second.kernel][owner->second.position];
    if (outcome.strategy.empty())
      outcome.strategy = explanation.strategy;
  }
  bundle->explanations.clear();
  return Module{bundle->serialize(), std::move(kernels)};
}

/// The first error among the warnings and the quoted lines of source.
static std::string findFirstError(StringRef diagnostics) {
  for (StringRef line : split(diagnostics, '\n'))
    if (size_t start = line.find("error: "); start != StringRef::npos)
      return line.substr(start).split(' ').second.str();
  return diagnostics.trim().split('\n').first.str();
}

/// Adds the batch to the suite, as modules and as dropped cases.
static void compileBatch(const Batch &batch, Suite &suite) {
  if (batch.empty())
    return;
  std::vector<KernelCases> kernels = makeKernels(batch, suite.target);
  Source source = writeSource(kernels, suite.language, suite.target.api);
  Expected<CompilerResult> result =
      compile(source, getFlags(batch.front().subject), suite.target);

  std::string failure;
  if (!result) {
    failure = toString(result.takeError());
  } else if (result->succeeded) {
    Expected<Module> module =
        makeModule(result->output, source, std::move(kernels));
    if (module)
      return suite.modules.push_back(std::move(*module));
    failure = toString(module.takeError());
  } else if (markRefusals(result->diagnostics, source, kernels)) {
    Batch rest;
    for (const KernelCases &cases : kernels)
      for (const Outcome &outcome : cases)
        (outcome.status == Status::Refused ? suite.dropped : rest)
            .push_back(outcome);
    return compileBatch(rest, suite);
  } else {
    failure = findFirstError(result->diagnostics);
  }

  // The failure names no case, so halving has to find those that cause it.
  if (batch.size() == 1)
    return suite.dropped.push_back({batch.front().subject, Status::Failed, "",
                                    "the compiler failed: " + failure});
  auto middle = batch.begin() + batch.size() / 2;
  compileBatch(Batch(batch.begin(), middle), suite);
  compileBatch(Batch(middle, batch.end()), suite);
}

/// Without this, a missing compiler would be run twice for every case.
static Error tryCompiler(const Target &target, Language language) {
  KernelCases simplest = {{Case{{Kind::AddI}, &getValueType("i32")}}};
  Expected<CompilerResult> result =
      compile(writeSource(simplest, language, target.api), {}, target);
  if (!result)
    return result.takeError();
  if (!result->succeeded)
    return makeError("the compiler refuses even an i32 add: " +
                     findFirstError(result->diagnostics));
  return Error::success();
}

Expected<Suite> prepare(ArrayRef<Case> cases, const Target &target,
                        Language language, unsigned jobs) {
  if (Error error = tryCompiler(target, language))
    return error;
  std::vector<Batch> batches = makeBatches(cases);
  Suite suite{target, language};
  // Joining the parts in order makes the suite the same for any `jobs`.
  std::vector<Suite> parts(batches.size(), suite);
  forEachModule("compiling", batches.size(), jobs, [&](size_t position) {
    compileBatch(batches[position], parts[position]);
  });
  for (Suite &part : parts) {
    llvm::move(part.modules, std::back_inserter(suite.modules));
    append_range(suite.dropped, part.dropped);
  }
  return suite;
}

Error dump(const Suite &suite, StringRef folder) {
  bool isMLIR = suite.language == Language::MLIR;
  OutputFiles files;
  for (auto [position, module] : enumerate(suite.modules)) {
    Expected<Bundle> bundle = Bundle::parse(module.bundle);
    if (!bundle)
      return bundle.takeError();
    std::string stem = formatv("{0}/module{1}", folder, position);
    Source source =
        writeSource(module.kernels, suite.language, suite.target.api);
    std::string flags =
        formatv("{0} atomic-compile {1}\n", isMLIR ? "//" : ";",
                join(getFlags(module.kernels.front().front().subject), " "));
    if (Error error =
            files.add(stem + (isMLIR ? ".mlir" : ".ll"), {source.text, flags}))
      return error;
    if (Error error =
            files.add(stem + (suite.target.api == Api::CUDA ? ".ptx" : ".spv"),
                      StringRef(bundle->code)))
      return error;
  }
  return files.commit();
}

} // namespace gpuatomic::check
