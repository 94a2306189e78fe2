//===- GPUAtomicToLLVM.h - gpuatomic ops for SPIR ---------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_CONVERSION_GPUATOMICTOLLVM_GPUATOMICTOLLVM_H
#define GPUATOMIC_LIB_CONVERSION_GPUATOMICTOLLVM_GPUATOMICTOLLVM_H

#include "mlir/Pass/Pass.h"

namespace gpuatomic {

/// Converts `func.func`s of legal gpuatomic ops on pointers, with no `scf`
/// left, to the `llvm` dialect as a SPIR-V back end reads it. Address spaces
/// are SPIR's.
std::unique_ptr<mlir::Pass> createConvertGPUAtomicToLLVMPass();

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_CONVERSION_GPUATOMICTOLLVM_GPUATOMICTOLLVM_H
