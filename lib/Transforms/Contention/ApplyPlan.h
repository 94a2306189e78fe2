//===- ApplyPlan.h - Carries a plan out on MLIR -----------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_CONTENTION_APPLYPLAN_H
#define GPUATOMIC_LIB_TRANSFORMS_CONTENTION_APPLYPLAN_H

#include "Analysis/Summarize.h"
#include "Planner/Plan.h"
#include "Transforms/Contention/KernelBody.h"

namespace gpuatomic {

/// Rewrites `function`, which `summary` describes, as `plan` says. A variant
/// gives the arguments that hold the user's launch as `sizes`. Gives the bytes
/// of workgroup memory that the launch must provide.
int64_t applyPlan(mlir::FunctionOpInterface function,
                  const FunctionSummary &summary, const KernelPlan &plan,
                  const Target &target, const LaunchSizes *sizes = nullptr);

/// The part of that which issues the batches and the tickets. Their `sites`
/// become null.
void issueTogether(const FunctionSummary &summary, const KernelPlan &plan,
                   llvm::MutableArrayRef<ModifyOp> sites, const Target &target);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_CONTENTION_APPLYPLAN_H
