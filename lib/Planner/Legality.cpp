//===- Legality.cpp - When an update may be put off or shared -------------===//

#include "Planner/Legality.h"

#include "Planner/Workarounds.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace gpuatomic;

static StringRef getOwnObstacle(const SiteSummary &site) {
  if (!site.update.combiningObstacle.empty())
    return site.update.combiningObstacle;
  return site.update.isResultUsed ? "the old value is used" : "";
}

/// Why `site` may not be carried out after the accesses at `positions`.
template <typename Positions>
static StringRef findConflict(const KernelSummary &summary,
                              const SiteSummary &site,
                              const Positions &positions) {
  const Footprint &own = summary.getFootprint(site);
  StringRef obstacle;
  for (unsigned position : positions) {
    const MemoryAccess &other = summary.accesses[position];
    const UpdateTraits *update =
        other.site ? &summary.sites[*other.site].update : nullptr;
    bool commutes = update && update->isDeferrable() &&
                    site.update.isDeferrable() &&
                    update->family == site.update.family;
    if (commutes ||
        !mayOverlap(own, other.footprint, summary.argumentsAreDisjoint))
      continue;
    if (!mayOverlap(own, other.footprint, /*argumentsAreDisjoint=*/true)) {
      obstacle = "a later access through another argument may reach the cell; "
                 "--assume-disjoint or restrict would lift that";
      continue;
    }
    bool sharesOrigin = any_of(own.origins, [&](const Origin &origin) {
      return any_of(other.footprint.origins,
                    [&](const Origin &it) { return it.isSame(origin); });
    });
    return sharesOrigin ? "the kernel also accesses the buffer in another way, "
                          "after the update"
                        : "a later access through another pointer may reach "
                          "the cell; restrict on an argument would lift that";
  }
  return obstacle;
}

StringRef gpuatomic::getLoopObstacle(const KernelSummary &summary,
                                     unsigned position, unsigned loop) {
  const SiteSummary &site = summary.sites[position];
  for (StringRef obstacle :
       {getOwnObstacle(site), summary.loops[loop].obstacle})
    if (!obstacle.empty())
      return obstacle;
  return findConflict(summary, site, summary.loops[loop].accesses);
}

StringRef gpuatomic::getKernelObstacle(const KernelSummary &summary,
                                       unsigned position) {
  const SiteSummary &site = summary.sites[position];
  for (StringRef obstacle : {getOwnObstacle(site), summary.obstacle})
    if (!obstacle.empty())
      return obstacle;
  if (!summary.getFootprint(site).memories.global)
    return "the cell is not in global memory";
  return getLaterConflict(summary, position);
}

StringRef gpuatomic::getLaterConflict(const KernelSummary &summary,
                                      unsigned position) {
  const SiteSummary &site = summary.sites[position];
  // Another thread's access is ordered after the update only by a barrier,
  // which all threads reach, so it too is at a later stage.
  unsigned stage = summary.accesses[site.access].stage;
  auto all = seq<unsigned>(summary.accesses.size());
  return findConflict(summary, site, make_filter_range(all, [&](unsigned it) {
                        return summary.accesses[it].stage >= stage;
                      }));
}

/// Why no other lane may issue the atomic of `site`.
static StringRef getLaneObstacle(const KernelSummary &summary,
                                 const SiteSummary &site,
                                 const Target &target) {
  const SubgroupFeatures &subgroup = target.subgroup;
  if (!subgroup.vote || !subgroup.ballot || !subgroup.shuffle ||
      subgroup.maxSize < 2 || subgroup.maxSize > 64)
    return "the target lacks the subgroup ops";
  if (site.mayRunFence)
    return "its thread may run a fence, which synchronises only through that "
           "thread's own atomics";
  // The lane that holds a lock would wait for those that wait for the lock.
  if (site.mayWait)
    return "a loop may wait for its old value";
  return getSubgroupHazard(summary, site, target);
}

StringRef gpuatomic::getSubgroupObstacle(const KernelSummary &summary,
                                         unsigned position,
                                         const Target &target) {
  const SiteSummary &site = summary.sites[position];
  if (!site.update.combiningObstacle.empty())
    return site.update.combiningObstacle;
  return getLaneObstacle(summary, site, target);
}

bool gpuatomic::canAddInHalves(const UpdateTraits &update) {
  return update.isIntegerSum && update.partialBytes == 8;
}

StringRef gpuatomic::getTableObstacle(const KernelSummary &summary,
                                      unsigned position, const Target &target) {
  const SiteSummary &site = summary.sites[position];
  if (!site.buffer)
    return "its cells cannot be numbered";
  if (summary.hasDynamicWorkgroupMemory)
    return "the launch may take all of the workgroup memory; an array of "
           "static size would lift that";
  if (site.update.inWorkgroup == Support::Absent &&
      !canAddInHalves(site.update))
    return "the target lacks this atomic on workgroup memory, or takes a lock "
           "for it";
  Support wideKeys = target.getSupport(
      {Instruction::Operation::Int64, Scalar::I64, Memory::Workgroup});
  if (!summary.buffers[*site.buffer].hasBase &&
      is_contained({Support::Absent, Support::DriverLock}, wideKeys))
    return "a loaded pointer needs 64-bit atomics on workgroup memory, with no "
           "lock";
  return "";
}

bool gpuatomic::canMoveToOtherLane(const KernelSummary &summary, unsigned site,
                                   const Target &target) {
  // Nothing orders another lane's atomic before this thread's next access. An
  // obstacle, such as a call, may hide one.
  return getSubgroupObstacle(summary, site, target).empty() &&
         summary.obstacle.empty() && getLaterConflict(summary, site).empty();
}

bool gpuatomic::canPairLanes(const KernelSummary &summary, unsigned position,
                             const Target &target) {
  const SiteSummary &site = summary.sites[position];
  if (site.update.packingWidth < 2 || !summary.obstacle.empty())
    return false;
  if (site.update.isDeferrable())
    return canMoveToOtherLane(summary, position, target);
  // A thread's adds to one cell must keep their order, so it may make only one.
  auto others = make_filter_range(
      seq<unsigned>(summary.accesses.size()), [&](unsigned it) {
        const MemoryAccess &other = summary.accesses[it];
        return it == site.access
                   ? other.loop.has_value()
                   : !other.isLoad ||
                         other.stage >= summary.accesses[site.access].stage;
      });
  return getLaneObstacle(summary, site, target).empty() &&
         findConflict(summary, site, others).empty();
}

StringRef gpuatomic::getDelayObstacle(const KernelSummary &summary,
                                      ArrayRef<unsigned> sites, unsigned next) {
  auto between =
      seq(summary.sites[sites.back()].access + 1, summary.sites[next].access);
  for (unsigned site : sites)
    if (StringRef obstacle =
            findConflict(summary, summary.sites[site], between);
        !obstacle.empty())
      return obstacle;
  return "";
}

bool gpuatomic::canDrawForWorkgroup(const KernelSummary &summary,
                                    unsigned position) {
  const SiteSummary &site = summary.sites[position];
  // A barrier would hang a thread that waits for another, and those of the
  // kernel's own could be reached out of turn.
  return summary.obstacle.empty() && !summary.mayWait &&
         summary.hasIndependentThreads && site.canReconverge &&
         !summary.accesses[site.access].loop && site.isSameInWorkgroup &&
         summary.getFootprint(site).memories.isGlobal() &&
         site.update.combiningObstacle.empty() && site.update.isIntegerSum &&
         site.update.cellBytes == site.update.partialBytes &&
         site.update.inWorkgroup != Support::Absent;
}

bool gpuatomic::canReadFirst(const SiteSummary &site) {
  // A fence publishes through a write, even one of the same value.
  return site.update.canReadFirst && !site.mayRunFence;
}

bool gpuatomic::canRunAgain(const KernelSummary &summary) {
  auto isUpdated = [&](const MemoryAccess &access) {
    return any_of(summary.sites, [&](const SiteSummary &site) {
      return mayOverlap(summary.getFootprint(site), access.footprint,
                        summary.argumentsAreDisjoint);
    });
  };
  return summary.hasIndependentThreads &&
         all_of(summary.accesses, [&](const MemoryAccess &access) {
           return access.site || (access.isLoad && !isUpdated(access));
         });
}

bool gpuatomic::canInterleaveRounds(const KernelSummary &summary,
                                    unsigned position) {
  const LoopSummary &loop = summary.loops[position];
  if (!loop.canInterleave || !loop.obstacle.empty())
    return false;
  // Each site's updates must stay among themselves.
  return all_of(loop.accesses, [&](unsigned first) {
    const MemoryAccess &own = summary.accesses[first];
    if (!own.site)
      return own.isLoad;
    return !summary.sites[*own.site].update.isResultUsed &&
           none_of(loop.accesses, [&](unsigned second) {
             return first != second &&
                    mayOverlap(own.footprint,
                               summary.accesses[second].footprint,
                               summary.argumentsAreDisjoint);
           });
  });
}
