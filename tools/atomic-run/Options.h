//===- Options.h - The command line of atomic-run ---------------*- C++ -*-===//

#ifndef GPUATOMIC_TOOLS_ATOMIC_RUN_OPTIONS_H
#define GPUATOMIC_TOOLS_ATOMIC_RUN_OPTIONS_H

#include "Support/CompileFlags.h"
#include "gpuatomic/Runtime/Runtime.h"

namespace gpuatomic::run {

struct Options {
  Options();
  /// Exits for `--help`, `--version` and a flag that does not exist.
  llvm::Error parse(int argc, char **argv);

  llvm::cl::OptionCategory running;
  llvm::cl::OptionCategory compiling;
  llvm::cl::opt<std::string> file;
  llvm::cl::opt<std::string> device;
  llvm::cl::opt<std::string> kernel;
  llvm::cl::opt<std::string> grid;
  llvm::cl::opt<std::string> block;
  llvm::cl::opt<uint64_t> sharedBytes;
  llvm::cl::list<std::string> arguments;
  llvm::cl::list<std::string> prints;
  llvm::cl::list<std::string> saves;
  llvm::cl::opt<unsigned> repeat;
  llvm::cl::opt<Placement> placement;
  llvm::cl::opt<bool> verbose;
  llvm::cl::opt<bool> listDevices;
  llvm::cl::opt<bool> printTarget;
  CompileFlags compileFlags;
};

} // namespace gpuatomic::run

#endif // GPUATOMIC_TOOLS_ATOMIC_RUN_OPTIONS_H
