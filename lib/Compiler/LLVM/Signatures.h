//===- Signatures.h - How an LLVM kernel is launched ------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_SIGNATURES_H
#define GPUATOMIC_LIB_COMPILER_LLVM_SIGNATURES_H

#include "Compiler/LLVM/Atomics.h"

namespace gpuatomic {

/// Describes how to launch each kernel. One that takes a struct by value is
/// made to take its fields.
mlir::FailureOr<std::vector<Kernel>>
describeKernels(LLVMInput &input, const WordReach &words,
                const LoweredAtomics &atomics);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_SIGNATURES_H
