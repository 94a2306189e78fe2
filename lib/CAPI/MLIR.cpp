//===- MLIR.cpp - The dialect and passes for MLIR's C API -----------------===//

#include "gpuatomic-c/MLIR.h"

#include "gpuatomic/Compiler/Registration.h"
#include "gpuatomic/IR/Dialect.h"
#include "mlir/CAPI/Registration.h"

MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(GPUAtomic, gpuatomic,
                                      gpuatomic::GPUAtomicDialect)

void mlirRegisterGPUAtomicPasses() { gpuatomic::registerPasses(); }
