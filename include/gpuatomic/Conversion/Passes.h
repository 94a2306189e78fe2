//===- Passes.h - Conversions into and out of gpuatomic ---------*- C++ -*-===//

#ifndef GPUATOMIC_CONVERSION_PASSES_H
#define GPUATOMIC_CONVERSION_PASSES_H

#include "mlir/Pass/Pass.h"

namespace gpuatomic {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "gpuatomic/Conversion/Passes.h.inc"

} // namespace gpuatomic

#endif // GPUATOMIC_CONVERSION_PASSES_H
