//===- atomic-check.cpp - The conformance run -----------------------------===//

#include "Check/Prepare.h"
#include "Check/Report.h"
#include "Check/Run.h"
#include "Check/Sweep.h"
#include "Support/Error.h"
#include "Support/Guard.h"
#include "Support/Text.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::check;

static constexpr StringLiteral toolName = "atomic-check";
static constexpr unsigned maxJobs = 1024;

static cl::OptionCategory category("Options");
static cl::opt<std::string>
    deviceId("device", cl::value_desc("D"), cl::cat(category),
             cl::desc("level-zero, vulkan or cuda, with an optional :N"));
static cl::opt<std::string>
    filter("filter", cl::value_desc("regex"), cl::cat(category),
           cl::desc("Check only the cases with a match in their name, such as "
                    "addf.f16.global.relaxed.device.native.used.O2"));
static cl::opt<Coverage> coverage(
    cl::desc("Instead of the default sweep:"), cl::init(Coverage::Default),
    cl::values(clEnumValN(Coverage::Quick, "quick",
                          "One case for each operation and type"),
               clEnumValN(Coverage::Full, "full", "Every combination")),
    cl::cat(category));
static cl::opt<Language>
    language("source", cl::desc("The language of the kernels"),
             cl::init(Language::MLIR),
             cl::values(clEnumValN(Language::MLIR, "mlir", "MLIR (default)"),
                        clEnumValN(Language::LLVM, "llvm", "LLVM IR")),
             cl::cat(category));
static cl::opt<std::string>
    targetName("target", cl::value_desc("T"), cl::cat(category),
               cl::desc("Compile for a preset or a JSON file, not for what the "
                        "device reports"));
static cl::opt<std::string>
    prepareFolder("prepare", cl::value_desc("folder"), cl::cat(category),
                  cl::desc("Compile the cases into a folder, and run nothing"));
static cl::opt<std::string>
    preparedFolder("prepared", cl::value_desc("folder"), cl::cat(category),
                   cl::desc("Run a prepared folder, with no compiler"));
static cl::opt<std::string>
    dumpFolder("dump", cl::value_desc("folder"), cl::cat(category),
               cl::desc("Write each module's source, and its SPIR-V or PTX"));
static cl::opt<bool> verbose("verbose", cl::cat(category),
                             cl::desc("Also print a line for each case"));
static cl::opt<uint64_t> seed("seed", cl::cat(category),
                              cl::desc("Choose other operands and addresses"));
static cl::opt<unsigned>
    jobs("jobs", cl::cat(category),
         cl::desc("Modules to work on at once (default: one for each core)"));

static Error checkOptions() {
  if (jobs > maxJobs)
    return makeError("--jobs must be at most " + Twine(maxJobs));
  for (const auto *folder : {&prepareFolder, &preparedFolder, &dumpFolder})
    if (folder->getNumOccurrences() && folder->empty())
      return makeError("--" + folder->ArgStr + " needs the name of a folder");
  if (!preparedFolder.empty() &&
      (!prepareFolder.empty() || !targetName.empty() ||
       coverage.getNumOccurrences() || language.getNumOccurrences()))
    return makeError("--prepared runs what its folder holds, so it does not go "
                     "with --prepare, --target, --source, --quick or --full");
  return Error::success();
}

static Error createFolders() {
  for (StringRef folder : {StringRef(prepareFolder), StringRef(dumpFolder)}) {
    if (folder.empty())
      continue;
    std::error_code code = sys::fs::create_directories(folder);
    if (!code && !sys::fs::is_directory(folder))
      code = std::make_error_code(std::errc::not_a_directory);
    if (code)
      return makeError("cannot make the folder " + quote(folder) + ": " +
                       code.message());
  }
  return Error::success();
}

/// With no `--device`, code that is already bound to an API chooses it.
static Expected<std::shared_ptr<Device>> openDevice(std::optional<Api> api) {
  Expected<std::shared_ptr<Device>> device = Device::open(
      deviceId.empty() && api ? getName(*api) : deviceId.getValue());
  if (!device)
    return device.takeError();
  const DeviceInfo &info = (*device)->getInfo();
  if (api && *api != (*device)->getTarget().api)
    return makeError("code for " + getName(*api) + " cannot run on " + info.id);
  errs() << "device: " << info.id << ", " << info.name << "\n";
  return device;
}

static Error noCaseMatches() {
  return makeError("no case matches " + quote(filter) +
                   (coverage == Coverage::Full || !preparedFolder.empty()
                        ? ""
                        : "; --full has every combination"));
}

/// Loads or compiles the suite, and opens the device if that is needed.
static Expected<Suite> getSuite(function_ref<bool(const Case &)> isWanted,
                                std::shared_ptr<Device> &device) {
  if (!preparedFolder.empty()) {
    Expected<Suite> suite = Suite::load(preparedFolder);
    if (suite)
      if (Error error = openDevice(suite->target.api).moveInto(device))
        return error;
    return suite;
  }

  std::optional<Target> target;
  if (!targetName.empty())
    if (Error error = loadTarget(targetName).moveInto(target))
      return error;
  if (!target || prepareFolder.empty())
    if (Error error =
            openDevice(target ? std::optional(target->api) : std::nullopt)
                .moveInto(device))
      return error;
  if (!target)
    target = device->getTarget();

  std::vector<Case> cases = listCases(coverage, language, target->api);
  erase_if(cases, std::not_fn(isWanted));
  if (cases.empty())
    return noCaseMatches();
  return prepare(cases, *target, language, jobs);
}

static Error runCheck() {
  if (Error error = checkOptions())
    return error;
  Regex pattern(filter);
  if (std::string problem; !filter.empty() && !pattern.isValid(problem))
    return makeError("--filter " + quote(filter) + ": " + problem);
  auto isWanted = [&](const Case &c) {
    return filter.empty() || pattern.match(c.getName());
  };
  if (Error error = createFolders())
    return error;

  std::shared_ptr<Device> device;
  Expected<Suite> suite = getSuite(isWanted, device);
  if (!suite)
    return suite.takeError();
  if (!dumpFolder.empty())
    if (Error error = dump(*suite, dumpFolder))
      return error;
  if (prepareFolder.empty())
    run(*suite, *device, {seed, jobs, isWanted});
  else if (Error error = suite->save(prepareFolder))
    return error;

  std::vector<Outcome> outcomes = suite->getOutcomes();
  erase_if(outcomes,
           [&](const Outcome &outcome) { return !isWanted(outcome.subject); });
  if (outcomes.empty())
    return noCaseMatches();
  if (verbose)
    printCases(outcomes, outs());
  printReport(outcomes, outs());
  outs().flush();

  size_t bad = count_if(outcomes, [](const Outcome &outcome) {
    return outcome.status == Status::Failed || outcome.status == Status::Wrong;
  });
  if (bad)
    return makeError(countOf(bad, "case") +
                     " did not pass; to look at one, "
                     "give --full --filter NAME --dump FOLDER");
  return Error::success();
}

int main(int argc, char **argv) {
  cl::HideUnrelatedOptions(category);
  if (!cl::ParseCommandLineOptions(
          argc, argv,
          "Checks that a device gives the right result for every "
          "atomic operation\n",
          &errs()))
    return 1;
  return runGuarded(toolName, [] { return reportError(toolName, runCheck()); });
}
