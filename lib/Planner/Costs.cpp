//===- Costs.cpp - What both kinds of plan weigh --------------------------===//

#include "Planner/Costs.h"

#include "Planner/Legality.h"
#include "Planner/Workarounds.h"
#include "Target/Backend.h"
#include "llvm/ADT/bit.h"

using namespace llvm;
using namespace gpuatomic;

constexpr unsigned maxKernelRegisters = 16;
/// The cells of a window's head. Only so few make a subgroup's lanes collide
/// much.
constexpr unsigned headCells = 32;

StringRef gpuatomic::getPrivatizationCost(const KernelSummary &summary,
                                          unsigned site) {
  if (summary.size > maxCopiedOps)
    return "the kernel is too large to be copied";
  return summary.sites[site].update.isFinal ? "it is privatised already" : "";
}

static StringRef getCombiningCost(const KernelSummary &summary,
                                  const SiteSummary &site,
                                  const Target &target) {
  Memories memories = summary.getFootprint(site).memories;
  if (site.update.isFinal)
    return "it is combined already";
  if (site.isLeaderOnly || summary.maxThreads == 1U || memories.isPrivate())
    return "one lane runs it";
  if (site.acrossThreads.isDistinct())
    return "no two lanes share an address";
  // Workgroup memory resolves a collision faster than shuffles can.
  if (memories.isWorkgroup() &&
      !(site.update.retries && site.acrossThreads.isShared()))
    return "an atomic on workgroup memory costs less than combining";
  // A test for runs in each round would hold a loop's loads up.
  std::optional<unsigned> loop = summary.accesses[site.access].loop;
  if (!site.acrossThreads.isShared() && !site.update.retries && loop &&
      summary.loops[*loop].rounds == assumedRounds && !site.invariantLoop)
    return "nothing suggests that lanes share an address";
  if (!getTuning(target).hasCheapShuffles && !site.isSameInWorkgroup)
    return "shuffles cost more than atomics on this device";
  return "";
}

void gpuatomic::planCombining(const KernelSummary &summary, unsigned position,
                              const Target &target, SitePlan &plan) {
  const SiteSummary &site = summary.sites[position];
  plan.combiningObstacle = getCombiningCost(summary, site, target);
  if (plan.combiningObstacle.empty())
    plan.combiningObstacle = getSubgroupObstacle(summary, position, target);
  if (!plan.combiningObstacle.empty())
    return;
  // Finding every group is worth its cost only where a collision makes a loop
  // on global memory go round again.
  bool collisionsCost = site.update.retries &&
                        getTuning(target).collidesInLoops &&
                        summary.getFootprint(site).memories.global;
  plan.combining = site.isSameInWorkgroup ? Combining::All
                   : collisionsCost       ? Combining::Groups
                                          : Combining::Runs;
}

bool gpuatomic::addToRegister(const KernelSummary &summary, unsigned position,
                              const Target &target, KernelPlan &plan) {
  const SiteSummary &site = summary.sites[position];
  auto *found = find_if(plan.registers, [&](const RegisterPlan &it) {
    const SiteSummary &first = summary.sites[it.sites.front()];
    return first.cell == site.cell && first.update.family == site.update.family;
  });
  if (found == plan.registers.end()) {
    if (plan.registers.size() == maxKernelRegisters)
      return false;
    bool reduces = site.isSameInWorkgroup &&
                   site.update.inWorkgroup != Support::Absent &&
                   getFreeBytes(summary, target, plan) >= 16;
    found = &plan.registers.emplace_back();
    found->reducesInWorkgroup = reduces;
    found->combining = plan.sites[position].combining;
  }
  found->sites.push_back(position);
  plan.sites[position].kernelRegister = found - plan.registers.begin();
  return true;
}

StringRef gpuatomic::addToTable(const KernelSummary &summary, unsigned position,
                                const Target &target, KernelPlan &plan) {
  const SiteSummary &site = summary.sites[position];
  if (StringRef obstacle = getTableObstacle(summary, position, target);
      !obstacle.empty())
    return obstacle;
  auto *found = find_if(plan.tables, [&](const TablePlan &it) {
    return it.buffer == site.buffer &&
           summary.sites[it.sites.front()].update.family == site.update.family;
  });
  if (found == plan.tables.end()) {
    found = &plan.tables.emplace_back();
    found->buffer = *site.buffer;
    found->addsInHalves = site.update.inWorkgroup == Support::Absent;
  }
  found->sites.push_back(position);
  plan.sites[position].table = found - plan.tables.begin();
  return "";
}

int64_t gpuatomic::getFreeBytes(const KernelSummary &summary,
                                const Target &target, const KernelPlan &plan) {
  if (summary.hasDynamicWorkgroupMemory)
    return 0;
  int64_t slots = count_if(plan.registers, [](const RegisterPlan &it) {
    return it.reducesInWorkgroup;
  });
  // Each array is aligned to 16 bytes.
  return int64_t(target.workgroupMemoryBytes) -
         getDriverBytes(summary, target) - int64_t(summary.workgroupBytes) -
         16 * slots;
}

bool gpuatomic::layOutUnsized(const KernelSummary &summary,
                              const Target &target, int64_t bytes,
                              bool hasOneThread, TablePlan &table) {
  const Tuning &tuning = getTuning(target);
  const UpdateTraits &update = summary.sites[table.sites.front()].update;
  bool hasBase = summary.buffers[table.buffer].hasBase;
  table.addsInHalves = !hasOneThread && canAddInHalves(update) &&
                       update.inWorkgroup != Support::Native;
  bool retries = update.inWorkgroup != Support::Native && !table.addsInHalves;
  // Lanes that reach cells of their own do not collide, and their atomics on
  // global memory are coalesced, which a cache would undo.
  bool areApart = all_of(table.sites, [&](unsigned site) {
    return summary.sites[site].acrossThreads.isDistinct();
  });
  int64_t slots =
      alignDown(std::max<int64_t>(bytes, 0) / update.partialBytes, 4);
  if (areApart || !tuning.gainsFromCaches) {
    table.tailSlots = hasBase ? slots : 0;
    return table.tailSlots >= minSlots;
  }

  // A native atomic resolves collisions fast enough to need no copies.
  if (hasBase && retries) {
    table.copies =
        std::clamp<unsigned>(bit_floor(uint64_t(slots * 6 / 10 / headCells)), 1,
                             tuning.nativeCopies);
    table.headSlots = headCells * table.copies;
  }
  if (hasBase)
    table.tailSlots = std::max<int64_t>(slots - table.headSlots, 0) /
                      (update.partialBytes == 4 && retries ? 4 : 2) / 4 * 4;
  bytes -= (table.headSlots + table.tailSlots) * update.partialBytes;
  table.cacheSlots = alignDown(std::max<int64_t>(bytes, 0) /
                                   (update.partialBytes + (hasBase ? 4 : 8)),
                               4);
  table.adapts =
      getSubgroupObstacle(summary, table.sites.front(), target).empty();
  table.mergesRuns = table.adapts && retries;
  return table.cacheSlots >= minSlots;
}

/// Tells whether a load ahead of an update may pay, as far as its address goes.
/// A thread that walks a list would add the load's latency to each step.
static bool mayRepeatCells(const StrideEstimate &address) {
  return !address.isDistinct() && !address.followsList;
}

bool gpuatomic::readingFirstPays(const KernelSummary &summary,
                                 const SiteSummary &site,
                                 const Target &target) {
  // A load makes a thread wait, which pays if it waits for the old value
  // anyway, or if many others would queue for the cell.
  return getTuning(target).hasCheapAtomicLoads &&
         summary.getFootprint(site).memories.isGlobal() &&
         !site.update.isFinal && !site.isLeaderOnly && !site.endsLoop &&
         mayRepeatCells(site.acrossThreads) &&
         (site.update.isResultUsed || site.isSameInLaunch());
}

bool gpuatomic::pairingPays(const KernelSummary &summary,
                            const SiteSummary &site, const Target &target) {
  return site.update.cellBytes == 2 && site.acrossThreads.hasStride(1) &&
         !site.isLeaderOnly && !site.update.isFinal &&
         getTuning(target).hasCheapShuffles &&
         summary.getFootprint(site).memories.isGlobal();
}

void gpuatomic::planExchanges(const KernelSummary &summary,
                              const Target &target, KernelPlan &plan) {
  // A cell that is claimed from a fixed value is claimed once, however many
  // try. A search for a free cell mostly finds one.
  for (auto [position, exchange] : enumerate(summary.exchanges))
    if (getTuning(target).hasCheapAtomicLoads && exchange.expectsConstant &&
        summary.accesses[exchange.access].footprint.memories.isGlobal() &&
        mayRepeatCells(exchange.acrossThreads) && !exchange.isLeaderOnly &&
        !exchange.endsLoop)
      plan.guardedExchanges.push_back(position);
}

/// Each sweep does all of a thread's work again, so there must be little.
static bool sweepsPay(const KernelSummary &summary, const Target &target,
                      const KernelPlan &plan) {
  constexpr unsigned maxLoads = 2, maxLength = 32;
  return target.cacheBytes >= (1 << 12) && plan.grid.width > 1 &&
         summary.accesses.size() <= summary.sites.size() + maxLoads &&
         summary.length <= maxLength && summary.loops.empty();
}

void gpuatomic::planSweeps(const KernelSummary &summary, const Target &target,
                           KernelPlan &plan) {
  constexpr unsigned pagesInCache = 12;
  const Tuning &tuning = getTuning(target);
  bool hasOneCache = plan.tables.size() == 1 &&
                     plan.tables.front().cacheSlots != 0 &&
                     plan.tables.front().sites.size() == summary.sites.size();
  if (!hasOneCache || !canRunAgain(summary) ||
      !sweepsPay(summary, target, plan))
    return;
  // The cache gives up what the sample needs.
  TablePlan &table = plan.tables.front();
  int64_t bytes = summary.sites.front().update.partialBytes;
  int64_t slotBytes = bytes * table.cacheCopies +
                      (summary.buffers[table.buffer].hasBase ? 4 : 8);
  int64_t room = getFreeBytes(summary, target, plan) - SweepPlan::sampleBytes -
                 bytes * (table.headSlots + table.tailSlots);
  if (room < minSlots * slotBytes)
    return;
  table.cacheSlots =
      std::min<int64_t>(table.cacheSlots, alignDown(room / slotBytes, 4));

  SweepPlan &sweeps = plan.sweeps.emplace();
  sweeps.logPageBytes = Log2_32(target.cacheBytes / pagesInCache);
  sweeps.minThreads = uint64_t(8) << sweeps.logPageBytes;
  sweeps.minPages = 5 * (target.cacheBytes >> sweeps.logPageBytes) / 4;
  sweeps.pagesPerPart = 4;
  sweeps.maxParts = 8;
  sweeps.maxPages = 64;
  sweeps.workers = 1 << (tuning.logBusyThreads - 1);
}
