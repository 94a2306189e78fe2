//===- atomic-compile.cpp - Compiles kernels for a target -----------------===//

#include "Planner/Trace.h"
#include "Support/CompileFlags.h"
#include "Support/Error.h"
#include "Support/Guard.h"
#include "Support/Input.h"
#include "Support/Output.h"
#include "gpuatomic/Compiler/Compiler.h"

using namespace gpuatomic;
namespace cl = llvm::cl;

static constexpr llvm::StringLiteral tool = "atomic-compile";

namespace {
struct Flags {
  cl::OptionCategory category{"atomic-compile options"};
  cl::opt<std::string> input{cl::Positional, cl::Required, cl::cat(category),
                             cl::desc("FILE")};
  cl::opt<std::string> output{
      "o", cl::Required, cl::cat(category), cl::value_desc("OUT"),
      cl::desc("The file to write, or - for standard output")};
  cl::opt<std::string> target{
      "target", cl::Required, cl::cat(category), cl::value_desc("T"),
      cl::desc("A preset such as sm_90, or a JSON file")};
  cl::opt<OutputKind> emit{
      "emit", cl::cat(category), cl::init(OutputKind::Bundle),
      cl::desc("What to write"),
      cl::values(clEnumValN(OutputKind::Bundle, "bundle",
                            "Code with launch plans (default)"),
                 clEnumValN(OutputKind::SPIRV, "spirv", "A SPIR-V binary"),
                 clEnumValN(OutputKind::PTX, "ptx", "PTX text"),
                 clEnumValN(OutputKind::LLVM, "llvm",
                            "LLVM IR: bitcode for OUT.bc, else text"))};
  cl::opt<unsigned> llvmVersion{
      "llvm-version", cl::cat(category), cl::value_desc("N"),
      cl::desc(
          "Write LLVM IR that LLVM N reads, from 15 (default: the input's)")};
  cl::opt<std::string> kernel{"kernel", cl::cat(category),
                              cl::value_desc("NAME"),
                              cl::desc("Compile this kernel alone")};
  CompileFlags shared{category};
  TraceFlag trace;
};
} // namespace

static CompileOptions getOptions(const Flags &flags) {
  CompileOptions options;
  options.emit = flags.emit;
  options.preferBitcode = llvm::StringRef(flags.output).ends_with(".bc");
  if (options.preferBitcode && flags.emit.getNumOccurrences() == 0)
    options.emit = OutputKind::LLVM;
  options.llvmVersion = flags.llvmVersion;
  options.cudaAtomics = flags.shared.cudaAtomics;
  options.optimize = flags.shared.optimize();
  options.reassociate = flags.shared.reassociate;
  options.assumeRelaxed = flags.shared.assumeRelaxed;
  options.assumeDisjoint = flags.shared.assumeDisjoint;
  options.reproducible = flags.shared.reproducible;
  options.explain = flags.shared.explain;
  options.requireNative = flags.shared.requireNative;
  options.kernel = flags.kernel;
  return options;
}

static int run(const Flags &flags) {
  llvm::Expected<Target> target = loadTarget(flags.target);
  if (!target)
    return reportError(tool, target.takeError());
  if (flags.shared.hasAtomics())
    if (llvm::Error error = target->replaceAtomics(flags.shared.atomics))
      return reportError(tool, addContext("--atomics", std::move(error)));
  llvm::Expected<std::string> bytes = readFile(flags.input);
  if (!bytes)
    return reportError(tool, bytes.takeError());

  std::string source = decodeText(std::move(*bytes));
  std::string name = flags.input == "-" ? "<stdin>" : flags.input.getValue();
  setActivity("compiling " + name);
  llvm::Expected<std::string> output =
      compile({source, name}, *target, getOptions(flags), llvm::errs());
  setActivity("");
  if (output)
    return reportError(tool, writeFile(flags.output, *output));
  // Each line of the message says where it is from.
  llvm::errs() << llvm::toString(output.takeError()) << '\n';
  return 1;
}

int main(int argc, char **argv) {
  Flags flags;
  cl::HideUnrelatedOptions(flags.category);
  cl::ParseCommandLineOptions(argc, argv,
                              "Compiles GPU kernels with atomics\n");
  return runGuarded(tool, [&] { return run(flags); });
}
