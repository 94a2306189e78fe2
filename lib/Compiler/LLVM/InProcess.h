//===- InProcess.h - The LLVM path inside another's program -----*- C++ -*-===//
//
// Nothing here starts a process or a thread, or installs a handler.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_INPROCESS_H
#define GPUATOMIC_LIB_COMPILER_LLVM_INPROCESS_H

#include "gpuatomic/Compiler/Compiler.h"
#include "llvm/IR/Module.h"

namespace gpuatomic {

/// What the flags of `atomic-compile` ask for, from module to module.
struct Invocation {
  /// Uses no global state, as LLVM's own parser would.
  static llvm::Expected<Invocation>
  parse(llvm::ArrayRef<llvm::StringRef> flags);

  CompileOptions options;
  /// Without one, the module's own.
  std::optional<Target> target;
  std::optional<std::string> atomics;
};

/// Tells whether the module is for a GPU that the compiler has a target for.
/// The functions below leave any other as it is.
bool isDeviceModule(const llvm::Module &module);

/// `areMarked` says that `markCUDAAtomics` has run. Warnings and remarks go to
/// `log`. After an error the module may be half done.
llvm::Error transformModule(llvm::Module &module, const Invocation &invocation,
                            bool areMarked, llvm::raw_ostream &log);

/// The same from text or bitcode, to what the source's own LLVM reads.
llvm::Expected<std::string> transformModule(llvm::MemoryBufferRef source,
                                            Invocation invocation,
                                            llvm::raw_ostream &log);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_INPROCESS_H
