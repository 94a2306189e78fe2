//===- Butterfly.h - Several totals of a whole subgroup ---------*- C++ -*-===//
//
// The caller joins these steps in its own IR:
//
//   leader = findLeader(isActive, key)
//   if leader >= 0: issueByButterfly, at the addresses of the leader's key
//   else if isActive: issueBatch
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_CONTENTION_BUTTERFLY_H
#define GPUATOMIC_LIB_TRANSFORMS_CONTENTION_BUTTERFLY_H

#include "Planner/Plan.h"
#include "Transforms/Emitter.h"
#include "gpuatomic/IR/Ops.h"

namespace gpuatomic {

/// Gives a lane in which `isActive` holds, if the subgroup is whole, and all
/// such lanes agree on the integers in `key`. Else it gives -1.
mlir::Value findLeader(Emitter &emit, mlir::Value isActive,
                       mlir::ValueRange key, const Target &target);

/// These two are for a subgroup that has a leader.
mlir::Value broadcast(Emitter &emit, mlir::Value value, mlir::Value leader,
                      const Target &target);
/// Replaces `ops`, whose addresses all lanes agree on.
void issueByButterfly(llvm::ArrayRef<ModifyOp> ops, mlir::Value isActive,
                      const BatchPlan &plan, const Target &target);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_CONTENTION_BUTTERFLY_H
