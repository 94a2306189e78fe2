//===- atomic-cc.cpp - Runs a compiler with gpuatomic in it ---------------===//

#include "Support/Error.h"
#include "Support/Guard.h"
#include "Support/OwnFolder.h"
#include "Support/Text.h"
#include "Translator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::cc;

static constexpr StringLiteral usage =
    R"(usage: atomic-cc [FLAG...] COMPILER ARG...

Runs clang or icpx with gpuatomic in its pipeline for device code. A command with
no device code runs as it is. The flags follow those of GPUATOMIC_FLAGS.

  --reassociate      Let the operands of float sums be combined
  --assume-disjoint  Promise that a kernel's pointer arguments do not overlap
  --assume-relaxed   Make every atomic relaxed
  --cuda-atomics     Relax explicit seq_cst updates too
  --explain          Print what is done with each atomic
  --require-native   Make an atomic that needs a loop an error
  --target T         The device, for OpenCL and SYCL code
  --atomics LIST     Replace the target's optional atomic instructions
  -O0                Only legalise
)";

static void addFlag(StringRef flag) {
  std::string flags = sys::Process::GetEnv(flagsVariable).value_or("") + " ";
  raw_string_ostream stream(flags);
  sys::printArg(stream, flag, /*Quote=*/true);
  setenv(flagsVariable, flags.c_str(), /*overwrite=*/1);
}

static Expected<bool> hasDeviceCode(const Command &command) {
  BumpPtrAllocator allocator;
  SmallVector<const char *> words;
  for (const std::string &word : command)
    words.push_back(word.c_str());
  if (Error error = cl::ExpansionContext(allocator, cl::TokenizeGNUCommandLine)
                        .expandResponseFiles(words))
    return error;
  static const Regex sign(
      R"(^[^-].*\.(cu|cl|clcpp)$|^(-x)?(cuda|cu|cl|clcpp)$|^-fsycl|^-f.*openmp-targets)"
      R"(|^--(offload|cuda-gpu)-arch|^(--target=)?(nvptx64|spirv?64)(-|$))");
  return any_of(words, [](StringRef word) { return sign.match(word); });
}

/// The compiler proper, behind another launcher too.
static std::string getCompiler(const Command &command) {
  bool isLauncher =
      is_contained({"ccache", "sccache"}, sys::path::filename(command.front()));
  return command[isLauncher && command.size() > 1];
}

static Expected<std::string> ask(const Command &command, StringRef question) {
  Expected<std::string> answer =
      capture({getCompiler(command), question.str()});
  if (!answer)
    return answer.takeError();
  return StringRef(*answer).trim().str();
}

static Error addTranslator(Command &command, StringRef libraries) {
  Expected<std::string> resources = ask(command, "-print-resource-dir");
  if (!resources)
    return resources.takeError();
  Expected<std::string> translator =
      ask(command, "-print-prog-name=llvm-spirv");
  if (!translator)
    return translator.takeError();
  addFlag(("--llvm-version=" + sys::path::filename(*resources)).str());
  setenv(translatorVariable, translator->c_str(), /*overwrite=*/1);
  command.push_back(("-B" + libraries + "/gpuatomic/icpx").str());
  return Error::success();
}

static Error addStep(Command &command) {
  Expected<std::string> version = ask(command, "--version");
  if (!version)
    return version.takeError();
  std::string libraries = findOwnFolder() + "/../lib";
  if (StringRef(*version).contains("DPC++"))
    return addTranslator(command, libraries);
  std::string own = std::to_string(LLVM_VERSION_MAJOR);
  if (!StringRef(*version).contains("clang version " + own + "."))
    return makeError(quote(getCompiler(command)) + " is neither clang " + own +
                     " nor icpx, so its device code cannot be reached; use "
                     "one of those, or give its LLVM IR to atomic-compile");
  command.push_back("-fpass-plugin=" + libraries + "/GPUAtomicLLVMPlugin.so");
  // No code reads this macro, but a compiler cache sees that the flags differ.
  command.push_back(
      "-DGPUATOMIC_FLAGS_HASH=" +
      utostr(xxh3_64bits(sys::Process::GetEnv(flagsVariable).value_or(""))));
  return Error::success();
}

static Error run(Command command) {
  if (sys::path::filename(command.front()) == "llvm-spirv")
    return translate(std::move(command));
  ArrayRef<std::string> words = ArrayRef(command).drop_front();
  while (!words.empty() && StringRef(words.front()).starts_with("-")) {
    StringRef flag = words.consume_front();
    if (flag == "--help" || flag == "-h") {
      outs() << usage;
      return Error::success();
    }
    addFlag(flag);
    if (is_contained({"--target", "--atomics", "--llvm-version"}, flag) &&
        !words.empty())
      addFlag(words.consume_front());
  }
  // A bad flag is reported whether or not this file has device code.
  if (Error error = transform("").takeError())
    return error;
  if (words.empty())
    return makeError("expected a compiler; see atomic-cc --help");

  command = words.vec();
  Expected<bool> isForDevice = hasDeviceCode(command);
  if (!isForDevice)
    return isForDevice.takeError();
  if (*isForDevice)
    if (Error error = addStep(command))
      return error;
  return replaceProcess(command);
}

int main(int argc, char **argv) {
  return reportError("atomic-cc", run(Command(argv, argv + argc)));
}
