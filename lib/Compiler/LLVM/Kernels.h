//===- Kernels.h - The kernels of an LLVM module ----------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_KERNELS_H
#define GPUATOMIC_LIB_COMPILER_LLVM_KERNELS_H

#include "Compiler/LLVM/Input.h"
#include "Compiler/LLVM/Words.h"

namespace gpuatomic {

/// Drops what the output does not need: for a bundle whatever no kernel uses,
/// and with the `kernel` option the other kernels too.
mlir::LogicalResult selectKernels(LLVMInput &input);

/// Describes how to launch each kernel. One that takes a struct by value is
/// made to take its fields.
mlir::FailureOr<std::vector<Kernel>> describeKernels(LLVMInput &input,
                                                     const WordReach &words);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_KERNELS_H
