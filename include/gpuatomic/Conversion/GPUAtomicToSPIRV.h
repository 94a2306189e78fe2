//===- GPUAtomicToSPIRV.h - gpuatomic ops as SPIR-V -------------*- C++ -*-===//

#ifndef GPUATOMIC_CONVERSION_GPUATOMICTOSPIRV_H
#define GPUATOMIC_CONVERSION_GPUATOMICTOSPIRV_H

#include "gpuatomic/Analysis/TargetLookup.h"

namespace mlir {
class RewritePatternSet;
class SPIRVTypeConverter;
} // namespace mlir

namespace gpuatomic {

struct SPIRVOptions {
  /// Write atomic loads and stores and float minima and maxima, which the
  /// `spirv` dialect lacks, as calls that `finalizeSPIRV` replaces. Without
  /// this they are made of the instructions that it has.
  bool placeholders = false;
};

/// Adds the patterns that lower every gpuatomic op to `spirv`, in the Kernel or
/// the Shader flavour. They include the expansions, which leave `arith`, `scf`,
/// `vector`, `complex` and `memref` ops for the other patterns of the
/// conversion.
void populateGPUAtomicToSPIRVPatterns(const mlir::SPIRVTypeConverter &converter,
                                      mlir::RewritePatternSet &patterns,
                                      const TargetLookup &targets = {},
                                      SPIRVOptions options = {});

/// A loop on floats, or a masked word, reaches a storage buffer through a
/// second variable on its binding. This marks the variables under `root` that
/// share a binding as `Aliased`. Call it after `spirv-lower-abi-attrs`.
void markAliasedBuffers(mlir::Operation *root);

} // namespace gpuatomic

#endif // GPUATOMIC_CONVERSION_GPUATOMICTOSPIRV_H
