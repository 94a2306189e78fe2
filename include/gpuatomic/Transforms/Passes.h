//===- Passes.h - Rewrites that stay in gpuatomic ---------------*- C++ -*-===//

#ifndef GPUATOMIC_TRANSFORMS_PASSES_H
#define GPUATOMIC_TRANSFORMS_PASSES_H

#include "mlir/Pass/Pass.h"

namespace gpuatomic {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "gpuatomic/Transforms/Passes.h.inc"

} // namespace gpuatomic

#endif // GPUATOMIC_TRANSFORMS_PASSES_H
