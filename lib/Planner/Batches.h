//===- Batches.h - Which atomics are issued together ------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_PLANNER_BATCHES_H
#define GPUATOMIC_LIB_PLANNER_BATCHES_H

#include "Planner/Plan.h"

namespace gpuatomic {

/// Forms batches of the sites that `plan` leaves in their places.
void planBatches(const KernelSummary &summary, const Target &target,
                 KernelPlan &plan);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_PLANNER_BATCHES_H
