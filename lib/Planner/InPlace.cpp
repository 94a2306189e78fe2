//===- InPlace.cpp - Plans under the user's own launch --------------------===//

#include "Planner/Planner.h"

#include "Planner/Batches.h"
#include "Planner/Costs.h"
#include "Planner/Legality.h"
#include "Planner/Trace.h"
#include "Planner/Workarounds.h"
#include "Target/Backend.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

#include <map>

using namespace llvm;
using namespace gpuatomic;

constexpr unsigned maxLoopRegisters = 64;
/// With more ops than this for each update, the atomics are not what a kernel
/// waits for, and a table would only take the room of other workgroups.
constexpr double maxWorkPerUpdate = 300;
constexpr unsigned maxLengthPerLocalSite = 48;
/// Each is a hundred instructions or more. Those that promise most come first.
constexpr unsigned maxCombinedSites = 64;
/// Each costs three barriers.
constexpr unsigned maxTickets = 2;
/// Each site of a table is a copy of the table's code.
constexpr unsigned maxTableSites = 16;
/// The workgroup memory of all tables. It is reserved for every launch, and
/// more would leave too few small workgroups on a multiprocessor.
constexpr int64_t maxTableBytes = 24 << 10;
/// Workgroup memory is taken from the first-level cache, which such a kernel
/// needs for its rows.
constexpr int64_t maxBytesBesideRows = 6000;

/// Base-2 logarithms: how often the workers should fill the device, and the
/// most workgroups that one of them stands for.
constexpr unsigned logWaves = 2, logMaxFold = 6;

/// A table whose atomic is a loop needs room for copies.
static int64_t getWantedBytes(const UpdateTraits &update) {
  if (update.isIntegerSum || update.inWorkgroup == Support::Native)
    return 8 << 10;
  return (update.partialBytes == 4 ? 12 : 16) << 10;
}

namespace {
class InPlacePlanner {
public:
  InPlacePlanner(const KernelSummary &summary, const Target &target)
      : summary(summary), target(target) {
    plan.sites.resize(summary.sites.size());
    for (auto [position, site] : enumerate(plan.sites))
      site.leader = position;
  }

  void planLoopRegisters();
  void planPacking();
  void planSubgroups();
  void planPrivatization();
  void planTickets();
  void planReads();
  void planPairs();
  void limitCombining();

  KernelPlan plan;

private:
  /// The loop around the update that stands for `site`.
  std::optional<unsigned> getLoopAround(unsigned site) const;
  std::optional<unsigned> findLoop(unsigned site);
  StringRef getSharingCost(unsigned site) const;
  SmallVector<unsigned> findCandidates();
  void sizeTables();
  unsigned getWidth() const;
  void planGrid();

  const KernelSummary &summary;
  const Target &target;
};
} // namespace

std::optional<unsigned> InPlacePlanner::getLoopAround(unsigned site) const {
  if (std::optional<unsigned> left = plan.sites[site].loop)
    return summary.loops[*left].parent;
  return summary.accesses[summary.sites[site].access].loop;
}

/// The outermost loop that the site's updates can wait out.
std::optional<unsigned> InPlacePlanner::findLoop(unsigned site) {
  std::optional<unsigned> found, last = summary.sites[site].invariantLoop;
  for (auto loop = getLoopAround(site); found != last;
       loop = summary.loops[*loop].parent) {
    StringRef obstacle = getLoopObstacle(summary, site, *loop);
    if (!obstacle.empty()) {
      plan.sites[site].loopObstacle = found ? "" : obstacle;
      break;
    }
    found = loop;
  }
  return found;
}

void InPlacePlanner::planLoopRegisters() {
  // By the innermost loop, and by the one that the register spans.
  using Key = std::tuple<unsigned, unsigned, decltype(UpdateTraits::family)>;
  std::map<Key, unsigned> examined, leaders;
  for (auto [position, site] : enumerate(summary.sites)) {
    if (!site.invariantLoop || !site.update.isDeferrable() ||
        summary.getFootprint(site).memories.isPrivate())
      continue;
    SitePlan &own = plan.sites[position];
    auto [twin, isNew] = examined.try_emplace(
        {*getLoopAround(position), site.cell, site.update.family}, position);
    if (!isNew) {
      own.loop = plan.sites[twin->second].loop;
      own.loopObstacle = plan.sites[twin->second].loopObstacle;
    } else if (leaders.size() == maxLoopRegisters) {
      own.loopObstacle = "the kernel has too many such cells";
    } else {
      own.loop = findLoop(position);
    }
    if (own.loop)
      own.leader =
          leaders
              .try_emplace({*own.loop, site.cell, site.update.family}, position)
              .first->second;
  }
}

void InPlacePlanner::planPacking() {
  for (auto [position, loop] : enumerate(summary.loops)) {
    if (!loop.canInterleave)
      continue;
    unsigned width = 1;
    SmallVector<unsigned> packed;
    bool holdsRegister = false;
    for (unsigned access : loop.accesses) {
      std::optional<unsigned> site = summary.accesses[access].site;
      if (!site)
        continue;
      holdsRegister |= plan.sites[*site].loop.has_value();
      const SiteSummary &own = summary.sites[*site];
      if (own.isContiguousInLoop && own.update.packingWidth > 1) {
        width = std::max(width, own.update.packingWidth);
        packed.push_back(*site);
      }
    }
    if (width == 1 || holdsRegister || !canInterleaveRounds(summary, position))
      continue;
    plan.packedLoops.push_back({position, width});
    for (unsigned site : packed)
      plan.sites[site].isPacked = true;
  }
}

void InPlacePlanner::planSubgroups() {
  for (auto [position, site] : enumerate(plan.sites))
    planCombining(summary, position, target, site);
}

void InPlacePlanner::planTickets() {
  // A kernel that does much else seldom waits for its counter.
  if (plan.privatizes() || summary.work > maxWorkPerUpdate ||
      summary.maxThreads.value_or(UINT_MAX) <= target.subgroup.maxSize ||
      getFreeBytes(summary, target, plan) < 32 * maxTickets)
    return;
  unsigned tickets = 0;
  for (auto [position, site] : enumerate(summary.sites)) {
    plan.sites[position].isTicket =
        tickets < maxTickets && site.update.isResultUsed &&
        !site.update.isFinal && !site.isLeaderOnly &&
        canDrawForWorkgroup(summary, position);
    tickets += plan.sites[position].isTicket;
  }
}

void InPlacePlanner::planReads() {
  planExchanges(summary, target, plan);
  for (auto [site, own] : zip(summary.sites, plan.sites))
    own.readsFirst = !own.isPrivatized() && !own.batch && canReadFirst(site) &&
                     readingFirstPays(summary, site, target);
}

void InPlacePlanner::planPairs() {
  unsigned pairs = 0;
  for (auto [position, own] : enumerate(plan.sites)) {
    own.pairsLanes = pairs < maxCombinedSites && own.leader == position &&
                     !own.isPrivatized() && !own.batch && !own.isPacked &&
                     pairingPays(summary, summary.sites[position], target) &&
                     canPairLanes(summary, position, target);
    pairs += own.pairsLanes;
  }
}

void InPlacePlanner::limitCombining() {
  SmallVector<unsigned> combined;
  for (auto [position, site] : enumerate(plan.sites))
    if (site.combining != Combining::None && site.leader == position &&
        !site.batch)
      combined.push_back(position);
  if (combined.size() <= maxCombinedSites)
    return;
  llvm::sort(combined, [&](unsigned a, unsigned b) {
    auto rank = [&](unsigned site) {
      return std::tuple(summary.sites[site].isSameInWorkgroup,
                        summary.getFrequency(getLoopAround(site)), ~site);
    };
    return rank(a) > rank(b);
  });
  for (unsigned position : drop_begin(combined, maxCombinedSites)) {
    plan.sites[position].combining = Combining::None;
    plan.sites[position].combiningObstacle =
        "the kernel has too many such atomics";
  }
}

/// Why a workgroup's threads, or its next ones, seldom have the same cells.
StringRef InPlacePlanner::getSharingCost(unsigned position) const {
  const SiteSummary &site = summary.sites[position];
  const StrideEstimate &address = site.acrossThreads;
  if (site.isLeaderOnly)
    return "one lane runs it";
  if (plan.sites[position].isPacked)
    return "its vector atomics cost less";
  if (address.isDistinct() && !summary.readsWorkgroupId)
    return "the kernel is written for one workgroup";
  if (site.isSameInWorkgroup || site.isSameAcrossWorkgroups)
    return "";
  if (address.kind != StrideEstimate::Kind::Unknown && address.followsGrid)
    return "other threads reach other cells";
  if (!address.followsData)
    return "";
  if (address.isDistinct())
    return "its atomics are coalesced";
  if (address.isShared() && !summary.loops.empty())
    return "a subgroup's lanes share each round's cell";
  if (address.followsList)
    return "each thread waits for a list of its own, more than for atomics";
  // As in the gradient of pooling or resampling, whose atomics are near each
  // other and seldom collide. Only a short kernel hides the cost of trying.
  size_t sites = count_if(summary.sites, [&](const SiteSummary &other) {
    return other.buffer == site.buffer;
  });
  if (address.followsPlace && summary.length > maxLengthPerLocalSite * sites)
    return "other workgroups reach other cells";
  return "";
}

SmallVector<unsigned> InPlacePlanner::findCandidates() {
  SmallVector<unsigned> candidates;
  double updates = 0;
  for (auto [position, site] : enumerate(plan.sites)) {
    if (site.leader != position)
      continue;
    StringRef &obstacle = site.privatizationObstacle;
    obstacle = getPrivatizationCost(summary, position);
    if (obstacle.empty())
      obstacle = getSharingCost(position);
    if (obstacle.empty())
      obstacle = getKernelObstacle(summary, position);
    if (!obstacle.empty())
      continue;
    candidates.push_back(position);
    // One cell for the whole launch is slow even if a loop precedes the update.
    updates += summary.getFrequency(getLoopAround(position)) *
               (summary.sites[position].isSameInLaunch() ? assumedRounds : 1);
  }
  // Its author has privatised them already.
  bool isStaged = any_of(summary.sites, [&](const SiteSummary &site) {
    const MemoryAccess &access = summary.accesses[site.access];
    return access.footprint.memories.isWorkgroup() &&
           summary.getFrequency(access.loop) > updates;
  });
  if (!isStaged && summary.work <= maxWorkPerUpdate * updates)
    return candidates;
  for (unsigned site : candidates)
    plan.sites[site].privatizationObstacle =
        "it is rare beside the kernel's work";
  return {};
}

void InPlacePlanner::sizeTables() {
  if (plan.tables.empty())
    return;
  int64_t wanted = 0, sites = 0;
  for (const TablePlan &table : plan.tables) {
    wanted += getWantedBytes(summary.sites[table.sites.front()].update);
    sites += table.sites.size();
  }
  int64_t bytes = std::min(
      {getFreeBytes(summary, target, plan),
       summary.walksRows ? maxBytesBesideRows : maxTableBytes, wanted});
  bool fits = sites <= maxTableSites && all_of(plan.tables, [&](TablePlan &it) {
                int64_t own =
                    getWantedBytes(summary.sites[it.sites.front()].update);
                return layOutUnsized(summary, target, bytes * own / wanted,
                                     /*hasOneThread=*/false, it);
              });
  for (TablePlan &table : plan.tables)
    table.mergesRuns &= all_of(table.sites, [&](unsigned site) {
      return plan.sites[site].combining != Combining::None;
    });
  if (fits)
    return;
  for (SitePlan &site : plan.sites)
    if (std::exchange(site.table, std::nullopt))
      site.privatizationObstacle =
          sites > maxTableSites ? "the kernel has too many such atomics"
                                : "there is no room for a table that pays";
  plan.tables.clear();
}

/// Each logical thread in flight holds registers for each of its sites.
unsigned InPlacePlanner::getWidth() const {
  size_t sites = 0;
  bool retries = false;
  for (const TablePlan &table : plan.tables) {
    sites += table.sites.size();
    retries |= table.headSlots != 0;
  }
  return sites > minWidth ? 1 : sites > 1 || retries ? 2 : minWidth;
}

void InPlacePlanner::planGrid() {
  const Tuning &tuning = getTuning(target);
  GridPlan &grid = plan.grid;
  bool hasLoops = !summary.loops.empty();
  grid.form = GridPlan::Form::Folded;
  plan.needsThreadBound = true;
  grid.minThreads = hasLoops ? minLoopingThreads : minPrivatizingThreads;
  // Until the device is nearly full, a table adds its own time to each
  // thread's.
  if (!plan.tables.empty())
    grid.minThreads =
        hasLoops ? minPrivatizingThreads : 2 * minPrivatizingThreads;
  grid.minWorkgroupSize = plan.tables.empty() ? 1 : 32;
  grid.needsBarrier = !summary.hasIndependentThreads;

  // Workgroups that take long must be many, or the last ones run alone.
  grid.logBalancedThreads = tuning.logBusyThreads + logWaves;
  grid.logBusyThreads =
      hasLoops ? grid.logBalancedThreads : tuning.logBusyThreads;
  grid.logMaxFold = hasLoops && tuning.maxLoopRounds != 0 ? 0 : logMaxFold;

  if (summary.hasIndependentThreads && !summary.hasPrivateMemory && !hasLoops &&
      summary.size <= maxCoarsenedOps)
    grid.width = getWidth();
}

void InPlacePlanner::planPrivatization() {
  SmallVector<unsigned> candidates = findCandidates();
  for (unsigned site : candidates)
    if (!summary.sites[site].isSameAcrossWorkgroups ||
        !summary.getFootprint(summary.sites[site]).memories.isGlobal() ||
        !addToRegister(summary, site, target, plan))
      plan.sites[site].privatizationObstacle =
          getTuning(target).hasCheapBarriers
              ? addToTable(summary, site, target, plan)
              : "a table's barriers cost too much on this device";
  sizeTables();
  if (!plan.registers.empty() || !plan.tables.empty())
    planGrid();
  planSweeps(summary, target, plan);
  // A launch that is too small for a table waits for each thread's own work, to
  // which a test for runs would add.
  for (SitePlan &site : plan.sites)
    if (site.table && site.combining == Combining::Runs)
      site.combining = Combining::None;
}

KernelPlan gpuatomic::planInPlace(const KernelSummary &summary,
                                  const Target &target, Rewrites allowed) {
  InPlacePlanner planner(summary, target);
  if (allowed.loopRegisters)
    planner.planLoopRegisters();
  if (allowed.packing)
    planner.planPacking();
  if (allowed.combining)
    planner.planSubgroups();
  if (allowed.privatization)
    planner.planPrivatization();
  if (allowed.issuing) {
    planBatches(summary, target, planner.plan);
    planner.planTickets();
    planner.planReads();
    planner.planPairs();
    leaveToAssembler(summary, target, planner.plan);
  }
  planner.limitCombining();
  tracePlan(summary, planner.plan, "in place");
  return std::move(planner.plan);
}
