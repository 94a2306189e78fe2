//===- CompileFlags.h - The flags that the tools share ----------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_SUPPORT_COMPILEFLAGS_H
#define GPUATOMIC_LIB_SUPPORT_COMPILEFLAGS_H

#include "llvm/Support/CommandLine.h"

namespace gpuatomic {

/// Registers the flags of `atomic-compile` that other tools pass on to it. Make
/// one before parsing the command line.
struct CompileFlags {
  enum class Level : uint8_t { O0, O2 };

  explicit CompileFlags(llvm::cl::OptionCategory &category);

  bool hasAtomics() const { return atomics.getNumOccurrences() > 0; }
  bool optimize() const { return level == Level::O2; }
  /// The flags that were given, as arguments for `atomic-compile`.
  std::vector<std::string> getArguments() const;

  llvm::cl::opt<std::string> atomics;
  llvm::cl::opt<Level> level;
  llvm::cl::opt<bool> reassociate;
  llvm::cl::opt<bool> assumeRelaxed;
  llvm::cl::opt<bool> assumeDisjoint;
  llvm::cl::opt<bool> cudaAtomics;
  llvm::cl::opt<bool> reproducible;
  llvm::cl::opt<bool> explain;
  llvm::cl::opt<bool> requireNative;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_SUPPORT_COMPILEFLAGS_H
