//===- Pipelines.h - The stages of the compiler -----------------*- C++ -*-===//
//
// Each stage runs on a `builtin.module`, and reads the target from the IR, as
// `gpuatomic-attach-target` leaves it.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_COMPILER_PIPELINES_H
#define GPUATOMIC_COMPILER_PIPELINES_H

#include "gpuatomic/Compiler/Compiler.h"
#include "gpuatomic/Conversion/GPUAtomicToSPIRV.h"

namespace mlir {
class OpPassManager;
} // namespace mlir

namespace gpuatomic {

/// Raises and prepares kernels, and refuses what the target cannot do.
void buildImportPipeline(mlir::OpPassManager &pm,
                         const CompileOptions &options);

/// The contention passes that keep a kernel's launch and signature, and so fit
/// into any compiler.
void buildInPlaceContentionPipeline(mlir::OpPassManager &pm);

/// Makes sums exact, adds launch plans and optimises, then legalises.
void buildLegalizePipeline(mlir::OpPassManager &pm,
                           const CompileOptions &options);

/// From legal kernels to a `spirv.module` for each `gpu.module`.
void buildSPIRVPipeline(mlir::OpPassManager &pm, SPIRVOptions options = {});

/// From legal kernels to the `llvm` and `nvvm` dialects.
void buildNVVMPipeline(mlir::OpPassManager &pm);

/// From a whole program to the `llvm` dialect, with a bundle for each module of
/// kernels. The result calls `libGPUAtomicRunner.so`.
void buildProgramPipeline(mlir::OpPassManager &pm,
                          const CompileOptions &options);

} // namespace gpuatomic

#endif // GPUATOMIC_COMPILER_PIPELINES_H
