//===- Tickets.h - One add for a whole workgroup ----------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_CONTENTION_TICKETS_H
#define GPUATOMIC_LIB_TRANSFORMS_CONTENTION_TICKETS_H

#include "Planner/Plan.h"
#include "gpuatomic/IR/Ops.h"

namespace gpuatomic {

/// Replaces `op`, an integer add on one cell that all of a workgroup's threads
/// reach once. Those for which `isActive` holds add in workgroup memory, and
/// one of them adds the total to the cell.
void drawForWorkgroup(ModifyOp op, mlir::Value isActive, Combining how,
                      const Target &target);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_CONTENTION_TICKETS_H
