//===- Compiler.h - From source to code for a device ------------*- C++ -*-===//

#ifndef GPUATOMIC_COMPILER_COMPILER_H
#define GPUATOMIC_COMPILER_COMPILER_H

#include "gpuatomic/Bundle/Bundle.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace gpuatomic {

enum class OutputKind : uint8_t { Bundle, SPIRV, PTX, LLVM };

/// The flags of `atomic-compile`.
struct CompileOptions {
  OutputKind emit = OutputKind::Bundle;
  /// False for `-O0`.
  bool optimize = true;
  bool reassociate = false;
  bool assumeRelaxed = false;
  bool reproducible = false;
  bool explain = false;
  bool requireNative = false;
  /// The only kernel to compile. Empty for all of them.
  std::string kernel;
  bool assumeDisjoint = false;
  bool cudaAtomics = false;
  /// The LLVM that must read LLVM output, from 15. With 0 it is the one that
  /// wrote the input, if that is known, and otherwise the compiler's own.
  unsigned llvmVersion = 0;
  /// Write LLVM output as bitcode, if that LLVM reads the compiler's.
  bool preferBitcode = false;
};

/// Compiles MLIR or LLVM IR, as text or binary, and returns the bytes of the
/// output. Warnings and remarks go to `log`. The error's message holds the
/// located diagnostics. Several threads may compile at once.
llvm::Expected<std::string> compile(llvm::MemoryBufferRef source,
                                    const Target &target,
                                    const CompileOptions &options,
                                    llvm::raw_ostream &log);

} // namespace gpuatomic

#endif // GPUATOMIC_COMPILER_COMPILER_H
