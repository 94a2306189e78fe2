//===- RetryPolicy.cpp - How colliding threads retry ----------------------===//

#include "Transforms/Legalize/RetryPolicy.h"

#include "Analysis/Combining.h"
#include "Target/Backend.h"
#include "Transforms/Lanes.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace gpuatomic;

/// Backing off makes a loop's code several times as long.
constexpr unsigned maxLoopsPerFunction = 64;

/// The threads of one workgroup are too few for it to pay.
static bool backingOffPays(AccessOp op, const Request &request,
                           const Target &target) {
  return getTuning(target).collidesInLoops &&
         request.spaces.contains(Space::Global) &&
         request.scope > Scope::Workgroup && !op->hasAttr(coldAttrName);
}

/// An order, or a fence, synchronises only through the thread's own exchange.
bool RetryPolicyChooser::canShare(AccessOp op, const Request &request) {
  return !request.resultUsed && request.order == Order::Relaxed &&
         !op.getIsVolatile() && !fences.mayRunWith(op) &&
         !request.spaces.contains(Space::Private);
}

static bool driverReconverges(const Target &target) {
  return getMemoryModel(target).alwaysReconverges ||
         target.subgroup.maximalReconvergence;
}

RetryPolicy RetryPolicyChooser::choose(AccessOp op, const Request &request,
                                       const Target &target) {
  if (!hasLaneOps(target) || !backingOffPays(op, request, target))
    return RetryPolicy::None;
  // A subgroup op makes some drivers run the threads in lockstep.
  if (!getMemoryModel(target).laneOpsKeepProgress && waits.mayRunWith(op))
    return RetryPolicy::None;
  if (++loops[op->getParentOfType<FunctionOpInterface>()] > maxLoopsPerFunction)
    return RetryPolicy::None;
  return canShare(op, request) && driverReconverges(target)
             ? RetryPolicy::ShareAndBackOff
             : RetryPolicy::BackOff;
}
