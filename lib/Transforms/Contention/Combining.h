//===- Combining.h - One atomic for the lanes of an address -----*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_CONTENTION_COMBINING_H
#define GPUATOMIC_LIB_TRANSFORMS_CONTENTION_COMBINING_H

#include "Planner/Plan.h"
#include "Transforms/Lanes.h"
#include "gpuatomic/IR/Ops.h"

namespace gpuatomic {

/// Replaces `op` by code in which one lane applies the operands of those that
/// share its address. Gives the atomic that it applies them with.
ModifyOp combineInSubgroup(ModifyOp op, Combining how, const Target &target);

/// Does what `plan` says of a site that stays in its place, and in no batch.
void issueAlone(ModifyOp op, const SitePlan &plan, const Target &target);

/// The operands of a run of lanes with one address, merged.
struct RunTotal {
  mlir::Value total;
  /// This lane must apply it.
  mlir::Value isLast;
  /// The runs were long enough to be merged at all.
  mlir::Value pays;
};

/// `op` must not subtract, and its old value must be unused.
RunTotal addUpRun(mlir::OpBuilder &builder, ModifyOp op, const Target &target);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_CONTENTION_COMBINING_H
