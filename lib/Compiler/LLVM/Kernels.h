//===- Kernels.h - The kernels of an LLVM module ----------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_KERNELS_H
#define GPUATOMIC_LIB_COMPILER_LLVM_KERNELS_H

#include "Compiler/LLVM/Input.h"

namespace gpuatomic {

llvm::SmallVector<llvm::Function *> getKernels(llvm::Module &module);

/// The names to launch by: a C++ kernel's name in the source, without its
/// parameters, unless another kernel shares it or its symbol is `wanted`.
llvm::SmallVector<std::string>
getLaunchNames(llvm::ArrayRef<llvm::Function *> kernels,
               llvm::StringRef wanted);

/// Drops what the output does not need: for a bundle whatever no kernel uses,
/// and with the `kernel` option the other kernels too.
mlir::LogicalResult selectKernels(LLVMInput &input);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_KERNELS_H
