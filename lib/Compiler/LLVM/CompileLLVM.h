//===- CompileLLVM.h - The path from LLVM IR --------------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_COMPILELLVM_H
#define GPUATOMIC_LIB_COMPILER_LLVM_COMPILELLVM_H

#include "Compiler/Session.h"

namespace gpuatomic {

/// Tells LLVM IR from MLIR: bitcode by its magic, and text by the file's
/// extension or else its first word.
bool isLLVMIR(llvm::MemoryBufferRef source);

mlir::FailureOr<std::string> compileLLVM(Session &session);

class LLVMInput;

/// The path for LLVM output, from a module that has been read. It runs no back
/// end, and so needs nothing to catch LLVM's fatal errors.
mlir::LogicalResult rewriteModule(LLVMInput &input);
mlir::FailureOr<std::string> rewriteAndPrint(LLVMInput &input);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_COMPILELLVM_H
