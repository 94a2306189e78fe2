//===- Workarounds.cpp - What drivers ask of a plan -----------------------===//

#include "Planner/Workarounds.h"

#include "Target/Backend.h"

using namespace llvm;
using namespace gpuatomic;

StringRef gpuatomic::getSubgroupHazard(const KernelSummary &summary,
                                       const SiteSummary &site,
                                       const Target &target) {
  if (summary.mayWait && !getMemoryModel(target).laneOpsKeepProgress)
    return "a thread may wait for another, and a subgroup op would make the "
           "driver run them in lockstep";
  // Handing out old values needs the lanes to reconverge after the atomic. In a
  // loop an NVIDIA warp may split, and its parts may join lanes that hold other
  // masks. The assembler takes `activemask` as uniform, and then does not wait.
  bool reconverges = getMemoryModel(target).alwaysReconverges ||
                     target.subgroup.maximalReconvergence;
  if (site.update.isResultUsed &&
      (!reconverges || !site.update.isOneInstruction))
    return "the old value is used, and the lanes may not reconverge to share "
           "it";
  return "";
}

int64_t gpuatomic::getDriverBytes(const KernelSummary &summary,
                                  const Target &target) {
  const Backend &backend = getBackend(target);
  int64_t threads = summary.hasIndependentThreads ? 0 : target.maxWorkgroupSize;
  return target.isCPU ? 0
                      : backend.driverWorkgroupBytes +
                            threads * backend.driverBytesPerThread;
}

void gpuatomic::leaveToAssembler(const KernelSummary &summary,
                                 const Target &target, KernelPlan &plan) {
  // It hands out old values well only if it can count lanes to find them.
  for (auto [site, own] : zip(summary.sites, plan.sites))
    if (getTuning(target).assemblerCombines &&
        (!site.update.isResultUsed || site.update.hasConstantOperand) &&
        own.combining == Combining::All && site.update.isIntegerSum &&
        site.update.cellBytes == 4 && !own.isPrivatized() && !own.batch &&
        !own.isTicket) {
      own.combining = Combining::None;
      own.combiningObstacle = "the driver's assembler does that itself";
    }
}
