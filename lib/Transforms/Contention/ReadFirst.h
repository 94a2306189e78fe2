//===- ReadFirst.h - Skips updates that change nothing ----------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_CONTENTION_READFIRST_H
#define GPUATOMIC_LIB_TRANSFORMS_CONTENTION_READFIRST_H

#include "gpuatomic/IR/Ops.h"

namespace gpuatomic {

/// Loads the cell, and leaves `op` for when that shows that it would write a
/// new value. `canReadFirst` must hold for it.
void readFirst(AccessOp op);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_CONTENTION_READFIRST_H
