//===- GPUAtomicToLLVM.h - gpuatomic ops for SPIR ---------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_CONVERSION_GPUATOMICTOLLVM_GPUATOMICTOLLVM_H
#define GPUATOMIC_LIB_CONVERSION_GPUATOMICTOLLVM_GPUATOMICTOLLVM_H

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"

namespace gpuatomic {

/// For legal ops on pointers in SPIR's address spaces.
void populateGPUAtomicToSPIRPatterns(const mlir::LLVMTypeConverter &converter,
                                     mlir::RewritePatternSet &patterns);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_CONVERSION_GPUATOMICTOLLVM_GPUATOMICTOLLVM_H
