//===- Pairs.h - One atomic for the two halves of a word --------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_CONTENTION_PAIRS_H
#define GPUATOMIC_LIB_TRANSFORMS_CONTENTION_PAIRS_H

#include "gpuatomic/IR/Ops.h"
#include "gpuatomic/Target/Target.h"

namespace gpuatomic {

/// Replaces `op`, a sum of 16-bit floats, by code in which neighbouring lanes
/// whose cells make up a word issue one vector atomic.
void pairLanes(ModifyOp op, const Target &target);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_CONTENTION_PAIRS_H
