//===- Support.cpp - Errors and types of the C interface ------------------===//

#include "CAPI/Handles.h"

using gpuatomic::Scalar;

// Types cross the interface by a cast.
static_assert(Scalar{GPUAtomicI1} == Scalar::I1 &&
              Scalar{GPUAtomicI64} == Scalar::I64 &&
              Scalar{GPUAtomicBF16} == Scalar::BF16 &&
              Scalar{GPUAtomicComplexF64} == Scalar::ComplexF64);

const char *gpuatomicGetVersion() { return GPUATOMIC_VERSION; }

const char *gpuatomicErrorGetMessage(const GPUAtomicError *error) {
  return error->message.c_str();
}

void gpuatomicErrorDestroy(GPUAtomicError *error) { delete error; }
