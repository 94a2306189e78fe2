//===- Planner.h - Decides how a kernel is optimised ------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_PLANNER_PLANNER_H
#define GPUATOMIC_LIB_PLANNER_PLANNER_H

#include "Planner/Plan.h"

namespace gpuatomic {

/// The rewrites that a plan may use.
struct Rewrites {
  static Rewrites all() { return {true, true, true, true, true}; }

  bool loopRegisters = false;
  bool packing = false;
  bool privatization = false;
  bool combining = false;
  /// Batches, tickets, and loads ahead of updates.
  bool issuing = false;
};

/// Plans the entry point that keeps the kernel's name, signature and launch.
KernelPlan planInPlace(const KernelSummary &summary, const Target &target,
                       Rewrites allowed = Rewrites::all());

/// The variants worth building, in the order that a launch tries them.
std::vector<VariantPlan> planVariants(const KernelSummary &summary,
                                      const Target &target);

/// Says who may share the address of a site, and what the plans do about it.
/// `inPlace` is null if the kernel is not optimised.
std::string describeSite(const KernelSummary &summary, unsigned site,
                         const KernelPlan *inPlace,
                         llvm::ArrayRef<VariantPlan> variants);

/// Empty unless the plan changes the compare-exchange.
llvm::StringRef describeExchange(unsigned exchange, const KernelPlan *plan);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_PLANNER_PLANNER_H
