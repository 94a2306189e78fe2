//===- Legality.h - When an update may be put off or shared -----*- C++ -*-===//
//
// Each function gives an obstacle. No cost is weighed here.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_LIB_PLANNER_LEGALITY_H
#define GPUATOMIC_LIB_PLANNER_LEGALITY_H

#include "Planner/Summary.h"

namespace gpuatomic {

/// Why the site's updates may not wait until `loop` ends.
llvm::StringRef getLoopObstacle(const KernelSummary &summary, unsigned site,
                                unsigned loop);

/// Why they may not wait until the kernel ends, and be applied by any thread.
llvm::StringRef getKernelObstacle(const KernelSummary &summary, unsigned site);

/// Why a later access of the function may see whether they have happened.
llvm::StringRef getLaterConflict(const KernelSummary &summary, unsigned site);

/// Why one lane of a subgroup may not apply the others' operands, by
/// the memory model or because of `getSubgroupHazard`.
llvm::StringRef getSubgroupObstacle(const KernelSummary &summary, unsigned site,
                                    const Target &target);

/// Tells whether a table can hold a 64-bit sum as two 32-bit ones.
bool canAddInHalves(const UpdateTraits &update);

/// Why a site that may wait until the kernel ends can have no table.
llvm::StringRef getTableObstacle(const KernelSummary &summary, unsigned site,
                                 const Target &target);

/// Tells whether another lane may issue the site's atomic.
bool canMoveToOtherLane(const KernelSummary &summary, unsigned site,
                        const Target &target);

/// Tells whether two lanes may put the site's operands into one vector atomic.
bool canPairLanes(const KernelSummary &summary, unsigned position,
                  const Target &target);

/// Why `sites`, which wait until the last of them, may not wait for the site
/// `next` in the same segment.
llvm::StringRef getDelayObstacle(const KernelSummary &summary,
                                 llvm::ArrayRef<unsigned> sites, unsigned next);

/// Tells whether one thread may do the site's update for its workgroup, between
/// barriers.
bool canDrawForWorkgroup(const KernelSummary &summary, unsigned site);

/// Tells whether a load may stand for the site's updates that change nothing.
bool canReadFirst(const SiteSummary &site);

/// Tells whether running a thread again repeats its updates, and nothing else.
/// The sites must be ones that may wait until the kernel ends.
bool canRunAgain(const KernelSummary &summary);

/// Tells whether the rounds of `loop` may run op by op, side by side.
bool canInterleaveRounds(const KernelSummary &summary, unsigned loop);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_PLANNER_LEGALITY_H
