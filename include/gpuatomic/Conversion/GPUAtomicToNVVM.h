//===- GPUAtomicToNVVM.h - gpuatomic ops as PTX -----------------*- C++ -*-===//

#ifndef GPUATOMIC_CONVERSION_GPUATOMICTONVVM_H
#define GPUATOMIC_CONVERSION_GPUATOMICTONVVM_H

#include "gpuatomic/Analysis/TargetLookup.h"

namespace mlir {
class DialectRegistry;
class LLVMTypeConverter;
class RewritePatternSet;
} // namespace mlir

namespace gpuatomic {

/// Adds the patterns that lower every gpuatomic op to the `llvm` dialect. They
/// include the expansions, which leave `arith`, `scf`, `vector`, `complex` and
/// `memref` ops for the other patterns of the conversion.
void populateGPUAtomicToNVVMPatterns(const mlir::LLVMTypeConverter &converter,
                                     mlir::RewritePatternSet &patterns,
                                     const TargetLookup &targets = {});

/// Lets `convert-to-llvm` and `convert-gpu-to-nvvm` lower gpuatomic ops.
void registerConvertGPUAtomicToLLVMInterface(mlir::DialectRegistry &registry);

} // namespace gpuatomic

#endif // GPUATOMIC_CONVERSION_GPUATOMICTONVVM_H
