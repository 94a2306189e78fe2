//===- MLIR.h - The dialect and passes for MLIR's C API -----------*- C -*-===//
//
// These are in the library GPUAtomicMLIRC, which links MLIR. The other headers
// in this folder are for GPUAtomicC, which does not.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_C_MLIR_H
#define GPUATOMIC_C_MLIR_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(GPUAtomic, gpuatomic);

/// Makes every pass and pipeline known to mlirParsePassPipeline.
MLIR_CAPI_EXPORTED void mlirRegisterGPUAtomicPasses(void);

#ifdef __cplusplus
}
#endif

#endif // GPUATOMIC_C_MLIR_H
