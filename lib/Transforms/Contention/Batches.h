//===- Batches.h - A thread's atomics, issued together ----------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_CONTENTION_BATCHES_H
#define GPUATOMIC_LIB_TRANSFORMS_CONTENTION_BATCHES_H

#include "Planner/Plan.h"
#include "gpuatomic/IR/Ops.h"

namespace gpuatomic {

/// Replaces `ops`, the plan's sites, where the last of them is. `key` is
/// integers, and lanes that agree on them have the same addresses. A butterfly
/// is left to the caller.
void issueBatch(llvm::ArrayRef<ModifyOp> ops, mlir::ValueRange key,
                const BatchPlan &plan, const Target &target);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_CONTENTION_BATCHES_H
