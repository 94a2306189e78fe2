//===- CompileLLVM.h - The path from LLVM IR --------------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_COMPILELLVM_H
#define GPUATOMIC_LIB_COMPILER_LLVM_COMPILELLVM_H

#include "Compiler/Session.h"

namespace gpuatomic {

/// Tells LLVM IR from MLIR: bitcode by its magic, and text by the file's
/// extension or else its first word.
bool isLLVMIR(llvm::MemoryBufferRef source);

mlir::FailureOr<std::string> compileLLVM(Session &session);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_COMPILELLVM_H
