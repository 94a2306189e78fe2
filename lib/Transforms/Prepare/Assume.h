//===- Assume.h - Writes the user's permissions onto the ops ----*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_PREPARE_ASSUME_H
#define GPUATOMIC_LIB_TRANSFORMS_PREPARE_ASSUME_H

#include "gpuatomic/Transforms/Passes.h"

namespace gpuatomic {

/// What `gpuatomic-assume` does, to the ops under `root`.
void assume(mlir::Operation *root, const AssumePassOptions &options);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_PREPARE_ASSUME_H
