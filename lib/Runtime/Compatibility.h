//===- Compatibility.h - Whether a device can run a bundle ------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_RUNTIME_COMPATIBILITY_H
#define GPUATOMIC_LIB_RUNTIME_COMPATIBILITY_H

#include "gpuatomic/Bundle/Bundle.h"

namespace gpuatomic::detail {

/// Names everything that the bundle relies on and the device lacks.
llvm::Error checkCompatible(const Bundle &bundle, const Target &device);

} // namespace gpuatomic::detail

#endif // GPUATOMIC_LIB_RUNTIME_COMPATIBILITY_H
