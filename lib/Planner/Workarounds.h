//===- Workarounds.h - What drivers ask of a plan ---------------*- C++ -*-===//
//
// A plan may be legal and pay, and still have to allow for a driver.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_LIB_PLANNER_WORKAROUNDS_H
#define GPUATOMIC_LIB_PLANNER_WORKAROUNDS_H

#include "Planner/Plan.h"

namespace gpuatomic {

/// Why the driver may hang, or give a wrong value, if subgroup ops are put
/// around the site.
llvm::StringRef getSubgroupHazard(const KernelSummary &summary,
                                  const SiteSummary &site,
                                  const Target &target);

/// The workgroup memory that the driver may take for itself.
int64_t getDriverBytes(const KernelSummary &summary, const Target &target);

/// Drops the combining that the driver's assembler would do a second time.
void leaveToAssembler(const KernelSummary &summary, const Target &target,
                      KernelPlan &plan);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_PLANNER_WORKAROUNDS_H
