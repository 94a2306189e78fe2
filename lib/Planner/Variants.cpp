//===- Variants.cpp - Plans for launches by our own runtime ---------------===//
//
// A launch knows what a kernel cannot: the sizes of its buffers, whether they
// overlap, and how many workgroups the device runs at once.
//
//===----------------------------------------------------------------------===//

#include "Planner/Planner.h"

#include "Bundle/Shorthand.h"
#include "Planner/Costs.h"
#include "Planner/Legality.h"
#include "Planner/Trace.h"
#include "Target/Backend.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::launch;

/// More would leave too few workgroups on a multiprocessor.
constexpr int64_t maxTableBytes = 48 << 10;
/// What a table in the launch's memory leaves to the first-level cache, which
/// holds the loads in flight.
constexpr int64_t firstLevelBytes = 32 << 10;
/// Such a table pays if a launch has so many threads for each of its cells.
constexpr uint64_t threadsPerCell = 64;
/// The threads that one workgroup gets through in the time that it takes the
/// others to give it a turn at a contended compare-exchange.
constexpr uint64_t threadsPerTurn = 1 << 15;
/// A window pays if it holds one of so many parts of its buffer. The cache
/// beside it gets one of so many parts of the memory.
constexpr unsigned maxWindowParts = 4, cacheParts = 8;
constexpr unsigned maxRuns = 3;
/// A float add on workgroup memory may be a loop, which lets one thread through
/// for each round trip. The hottest key would hold a large workgroup up.
constexpr unsigned floatCacheCopies = 4;

/// The parameter that a site updates, if a launch can test it.
static std::optional<unsigned> getParameter(const KernelSummary &summary,
                                            unsigned site) {
  ArrayRef<Origin> origins = summary.getFootprint(summary.sites[site]).origins;
  return origins.size() == 1 ? origins.front().parameter : std::nullopt;
}

/// The summary, given that no updated parameter overlaps another.
static KernelSummary assumeAlone(KernelSummary summary) {
  for (const SiteSummary &site : summary.sites)
    for (Origin &origin : summary.accesses[site.access].footprint.origins) {
      // The launch compares arguments, and not what they point to.
      origin.staysUnstored &= origin.isRestrict || !origin.parameter;
      origin.isRestrict |= origin.parameter.has_value();
    }
  return summary;
}

static void requireAlone(VariantPlan &plan, std::optional<unsigned> parameter) {
  if (parameter && plan.aloneParameters.insert(*parameter))
    plan.conditions.push_back(fact(Expr::Op::Alone, *parameter));
}

namespace {
class VariantPlanner {
public:
  VariantPlanner(const KernelSummary &summary, const Target &target);

  void addLoopingVariants(std::vector<VariantPlan> &plans);

private:
  /// The buffers fit in declared memory, in that of a launch, in a few times
  /// that, or in none of these.
  enum class Sizes : uint8_t { Small, Medium, Wide, Large };

  std::optional<VariantPlan> planPrivatization(Sizes sizes);
  bool wantsCache(unsigned buffer) const;
  bool sizeTables(VariantPlan &plan, Sizes sizes);
  bool sizeTable(TablePlan &table, Sizes sizes, int64_t bytes,
                 std::vector<Expr> &conditions);
  void sizeWholeWindow(TablePlan &table, unsigned slots);
  void planThreads(VariantPlan &plan);
  void planWorkgroups(VariantPlan &plan, Expr wanted);
  /// Tells whether coarsening would make one atomic of neighbours' updates.
  bool isShared(const SiteSummary &site) const;
  /// How many neighbours can share each atomic that `plan` leaves on global
  /// memory: 1 if it leaves none, and 0 if one of them cannot be shared.
  unsigned getRemainingWidth(const VariantPlan *plan) const;
  const UpdateTraits &getUpdate(ArrayRef<unsigned> sites) const {
    return summary.sites[sites.front()].update;
  }
  bool hasOneThread() const {
    return summary.hasIndependentThreads && tuning.variantWorkgroupSize == 1;
  }

  const KernelSummary &summary;
  const Target &target;
  const Tuning &tuning;
  SmallVector<unsigned> deferrable;
  KernelPlan inPlace;
  bool hasLoops, canCoarsen;
};
} // namespace

VariantPlanner::VariantPlanner(const KernelSummary &summary,
                               const Target &target)
    : summary(summary), target(target), tuning(getTuning(target)),
      inPlace(planInPlace(summary, target)), hasLoops(!summary.loops.empty()) {
  for (auto [position, site] : enumerate(summary.sites))
    if (summary.getFootprint(site).origins.size() == 1 &&
        getPrivatizationCost(summary, position).empty() &&
        getKernelObstacle(summary, position).empty())
      deferrable.push_back(position);

  // Coarsened threads would share one thread's private memory.
  canCoarsen = summary.hasIndependentThreads && !summary.hasPrivateMemory &&
               summary.size <= maxCoarsenedOps;
  // A thread with a loop has work enough, unless coarsening saves atomics.
  if (hasLoops)
    canCoarsen =
        all_of(summary.sites,
               [&](const SiteSummary &site) { return isShared(site); }) &&
        getRemainingWidth(nullptr) > 1 && none_of(deferrable, [&](unsigned it) {
          return summary.sites[it].isSameInLaunch();
        });
}

bool VariantPlanner::isShared(const SiteSummary &site) const {
  return canCoarsen && summary.canShareAtomics &&
         site.update.combiningObstacle.empty() && site.update.cellBytes >= 4 &&
         site.acrossThreads.isShared();
}

bool VariantPlanner::wantsCache(unsigned buffer) const {
  auto sites = make_filter_range(summary.sites, [&](const SiteSummary &site) {
    return site.buffer == buffer;
  });
  auto isContiguous = [](const SiteSummary &site) {
    return site.acrossThreads.hasStride(1) || site.isContiguousInLoop;
  };
  return tuning.gainsFromCaches && !all_of(sites, isContiguous) &&
         !all_of(sites, [&](const SiteSummary &it) { return isShared(it); });
}

void VariantPlanner::sizeWholeWindow(TablePlan &table, unsigned slots) {
  bool retries =
      !hasOneThread() && getUpdate(table.sites).inWorkgroup != Support::Native;
  table.holdsWholeBuffer = true;
  table.headSlots = slots;
  table.copies = hasOneThread() ? 1
                 : retries      ? tuning.loopCopies
                                : tuning.nativeCopies;
  table.runs = retries ? std::min<size_t>(table.sites.size(), maxRuns) : 0;
}

bool VariantPlanner::sizeTable(TablePlan &table, Sizes sizes, int64_t bytes,
                               std::vector<Expr> &conditions) {
  const std::optional<Expr> &span = summary.buffers[table.buffer].span;
  const UpdateTraits &update = getUpdate(table.sites);
  // These workgroups live long enough to be choosy.
  table.admitsRepeats = true;
  if (!span)
    return layOutUnsized(summary, target, bytes, hasOneThread(), table);
  if (sizes <= Sizes::Medium) {
    unsigned slots = alignDown(bytes / update.partialBytes, 4);
    sizeWholeWindow(table, slots);
    conditions.push_back(*span <= slots);
    if (sizes == Sizes::Medium)
      conditions.push_back(*span * threadsPerCell <= threads());
    return slots >= minSlots;
  }

  if (tuning.collidesInLoops && !update.isIntegerSum && update.adds)
    table.cacheCopies = floatCacheCopies;
  if (sizes == Sizes::Wide) {
    table.asksCacheFirst = table.cacheCopies > 1;
    table.tailSlots =
        alignDown((bytes - bytes / cacheParts) / update.partialBytes, 4);
    bytes /= cacheParts;
    conditions.push_back(*span <= maxWindowParts * table.tailSlots);
    conditions.push_back(table.tailSlots * threadsPerCell <= threads());
  } else {
    // A cache's keys are 32 bits, one of which marks a slot that is still free.
    conditions.push_back(*span <= INT32_MAX);
  }
  table.keysFit = true;
  table.cacheSlots =
      alignDown(bytes / (update.partialBytes * table.cacheCopies + 4), 4);
  return table.cacheSlots >= minSlots;
}

bool VariantPlanner::sizeTables(VariantPlan &plan, Sizes sizes) {
  // A buffer with more dimensions is likely the larger one.
  auto getShare = [&](const TablePlan &table) {
    return summary.buffers[table.buffer].rank > 1 ? 4 : 1;
  };
  int64_t free = std::min(getFreeBytes(summary, target, plan), maxTableBytes);
  if (plan.grid.usesLaunchMemory)
    free = target.launchMemoryBytes - firstLevelBytes;
  int64_t shares = 0;
  for (const TablePlan &table : plan.tables)
    shares += getShare(table);

  return all_of(plan.tables, [&](TablePlan &table) {
    int64_t bytes = std::max<int64_t>(free, 0) * getShare(table) / shares;
    return sizeTable(table, sizes, bytes, plan.conditions);
  });
}

std::optional<VariantPlan> VariantPlanner::planPrivatization(Sizes sizes) {
  VariantPlan plan;
  plan.grid.usesLaunchMemory = sizes == Sizes::Medium || sizes == Sizes::Wide;
  plan.needsThreadBound = !summary.hasIndependentThreads;
  planExchanges(summary, target, plan);
  plan.sites.resize(summary.sites.size());
  for (auto [position, site] : enumerate(plan.sites)) {
    site.leader = position;
    if (!hasOneThread())
      planCombining(summary, position, target, site);
  }
  for (unsigned position : deferrable) {
    const SiteSummary &site = summary.sites[position];
    if (!site.isSameInLaunch() ||
        !addToRegister(summary, position, target, plan)) {
      bool isSized = site.buffer && summary.buffers[*site.buffer].span;
      bool wantsTable = isSized ? wantsCache(*site.buffer)
                                : !site.acrossThreads.isDistinct() ||
                                      !site.acrossThreads.followsGrid;
      // A batch serves its sites better than a cache would.
      wantsTable = (wantsTable && !inPlace.sites[position].batch) ||
                   (isSized && sizes != Sizes::Large);
      if (!wantsTable || !addToTable(summary, position, target, plan).empty())
        continue;
    }
    requireAlone(plan, getParameter(summary, position));
  }
  if (hasOneThread())
    for (RegisterPlan &each : plan.registers)
      each.reducesInWorkgroup = false;
  if (!sizeTables(plan, sizes))
    return std::nullopt;
  return plan;
}

unsigned VariantPlanner::getRemainingWidth(const VariantPlan *plan) const {
  if (summary.hasOtherAtomics || !summary.canShareAtomics)
    return 0;
  unsigned width = 1;
  for (auto [position, site] : enumerate(summary.sites)) {
    const SitePlan *own = plan ? &plan->sites[position] : nullptr;
    if (own && (own->kernelRegister ||
                (own->table && plan->tables[*own->table].holdsWholeBuffer)))
      continue;
    if (isShared(site))
      width = std::max(width, site.isSameInLaunch() ? 8 : minWidth);
    else if (site.acrossThreads.hasStride(1) && site.update.packingWidth > 1)
      width = std::max(
          width, std::min(site.update.packingWidth,
                          tuning.widestAtomicBytes / site.update.cellBytes));
    else
      return 0;
  }
  return width;
}

void VariantPlanner::planWorkgroups(VariantPlan &plan, Expr wanted) {
  // All workgroups flush at once, and in a loop they then take turns.
  bool takesTurns = any_of(plan.registers,
                           [&](const RegisterPlan &it) {
                             return getUpdate(it.sites).retries;
                           }) ||
                    any_of(plan.tables, [&](const TablePlan &it) {
                      return it.hasWindow() && getUpdate(it.sites).retries;
                    });
  takesTurns &= tuning.collidesInLoops && !hasLoops;
  plan.workgroups =
      takesTurns ? minimum(wanted, ceilDiv(threads(), threadsPerTurn)) : wanted;
  // What misses a cache may meet any number of threads.
  plan.flushesInTurn =
      takesTurns && all_of(plan.tables, [](const TablePlan &it) {
        return it.holdsWholeBuffer;
      });
}

void VariantPlanner::planThreads(VariantPlan &plan) {
  GridPlan &grid = plan.grid;
  plan.conditions.push_back(
      (hasLoops ? minLoopingThreads : minPrivatizingThreads) <= threads());
  Expr units = Expr::get(Expr::Op::Units);
  if (!summary.hasIndependentThreads) {
    grid.form = GridPlan::Form::Workgroups;
    Expr size = fact(Expr::Op::Block, 0) * fact(Expr::Op::Block, 1) *
                fact(Expr::Op::Block, 2);
    Expr resident = minimum(ceilDiv(tuning.residentThreads, size),
                            tuning.residentWorkgroups);
    return planWorkgroups(plan, minimum(threads() / size, units * resident));
  }

  grid.form = GridPlan::Form::Threads;
  grid.isLinear = summary.isLinear;
  if (grid.isLinear)
    plan.conditions.push_back(launch::equal(threads(), threads(0)));
  if (canCoarsen && summary.canShareAtomics) {
    unsigned remaining = getRemainingWidth(&plan);
    grid.adjacent = remaining > 0;
    // Where a table's atomic is expensive, more logical threads can share one.
    bool isExpensive =
        remaining == 1 && any_of(plan.tables, [&](const TablePlan &table) {
          const UpdateTraits &update = getUpdate(table.sites);
          return update.isIntegerSum && update.inWorkgroup != Support::Native;
        });
    // A narrow vector leaves a thread too few bytes in flight.
    bool isDeep =
        tuning.bytesInFlight != 0 && plan.tables.empty() && remaining > 1;
    grid.width =
        isDeep ? remaining : std::max(remaining, isExpensive ? 8 : minWidth);
    for (const SiteSummary &site : summary.sites)
      if (isDeep && site.update.packingWidth > 1 &&
          site.acrossThreads.hasStride(1))
        grid.depth =
            std::max(grid.depth, tuning.bytesInFlight /
                                     (grid.width * site.update.cellBytes));
    for (auto [site, own] : zip(summary.sites, plan.sites))
      own.isCoarsened = grid.adjacent && !own.isPrivatized();
  }
  // Large workgroups share a table among more threads.
  bool privatizes = !plan.tables.empty() || !plan.registers.empty();
  unsigned size = !privatizes ? 256 : canCoarsen && !hasLoops ? 1024 : 512;
  grid.workgroupSize =
      std::min({size, tuning.variantWorkgroupSize, target.maxWorkgroupSize});
  unsigned resident = std::min(tuning.residentThreads / grid.workgroupSize,
                               tuning.residentWorkgroups);
  if (grid.usesLaunchMemory) {
    grid.workgroupSize =
        std::min(tuning.variantWorkgroupSize, target.maxWorkgroupSize);
    resident = 1;
  }
  Expr limit = privatizes || target.isCPU ? units * resident : Expr(UINT16_MAX);
  if (unsigned rounds = tuning.maxLoopRounds)
    limit = minimum(
        maximum(limit, threads() / ((rounds + 1) / (hasLoops ? 256 : 2))),
        UINT16_MAX);
  planWorkgroups(plan, minimum(ceilDiv(threads(), grid.workgroupSize *
                                                      grid.width * grid.depth),
                               limit));
}

void VariantPlanner::addLoopingVariants(std::vector<VariantPlan> &plans) {
  auto add = [&](VariantPlan &plan, StringRef suffix) {
    plan.suffix = suffix;
    planThreads(plan);
    if (!plan.grid.usesLaunchMemory)
      planSweeps(summary, target, plan);
    tracePlan(summary, plan, suffix);
    plans.push_back(std::move(plan));
  };
  std::optional<VariantPlan> small = planPrivatization(Sizes::Small);
  auto isWhole = [](const TablePlan &it) { return it.holdsWholeBuffer; };
  // The one large workgroup that such a table leaves room for keeps the device
  // busy only if its threads are short and coarsened.
  bool triesMedium =
      small && !small->tables.empty() && all_of(small->tables, isWhole) &&
      small->registers.empty() && canCoarsen && !hasLoops &&
      target.launchMemoryBytes >= maxTableBytes * 5 / 4 + firstLevelBytes &&
      all_of(small->tables,
             [&](const TablePlan &it) { return wantsCache(it.buffer); });
  if (small && any_of(small->tables, isWhole))
    add(*small, "_private");
  if (std::optional<VariantPlan> medium =
          triesMedium ? planPrivatization(Sizes::Medium) : std::nullopt)
    add(*medium, "_large");
  if (std::optional<VariantPlan> wide =
          triesMedium ? planPrivatization(Sizes::Wide) : std::nullopt)
    add(*wide, "_partial");

  std::optional<VariantPlan> large = planPrivatization(Sizes::Large);
  if (!large)
    return;
  if (!large->tables.empty())
    return add(*large, "_cached");
  if (!large->registers.empty())
    return add(*large, "_looped");
  if (!canCoarsen || getRemainingWidth(&*large) <= 1)
    return;
  add(*large, "_packed");
  // Neighbours that straddle a row, or an unaligned vector, fall back on scalar
  // atomics that are no longer coalesced.
  VariantPlan &packed = plans.back();
  for (const Expr &length : summary.rowLengths)
    packed.conditions.push_back(launch::equal(length % packed.grid.width, 0));
  for (const Expr &address : summary.rowAddresses)
    packed.conditions.push_back(launch::equal(address % 16, 0));
}

static size_t countRewrites(const KernelPlan &plan) {
  size_t count = 0;
  for (const SitePlan &site : plan.sites)
    count += site.loop.has_value() + site.isPacked + site.batch.has_value() +
             site.pairsLanes + plan.sites[site.leader].isPrivatized();
  return count;
}

std::vector<VariantPlan> gpuatomic::planVariants(const KernelSummary &summary,
                                                 const Target &target) {
  std::vector<VariantPlan> plans;
  if (!summary.obstacle.empty() || summary.size > maxCopiedOps)
    return plans;
  KernelSummary alone = assumeAlone(summary);
  if (summary.canReshape)
    VariantPlanner(alone, target).addLoopingVariants(plans);

  VariantPlan disjoint;
  static_cast<KernelPlan &>(disjoint) = planInPlace(alone, target);
  // Without a loop or a batch, only a launch that is large enough for one of
  // the variants above would gain.
  if (summary.loops.empty() && !plans.empty() && disjoint.batches.empty())
    return plans;
  if (countRewrites(disjoint) > countRewrites(planInPlace(summary, target))) {
    disjoint.suffix = "_disjoint";
    for (auto [position, site] : enumerate(summary.sites))
      for (const Origin &origin : summary.getFootprint(site).origins)
        requireAlone(disjoint, origin.parameter);
    plans.push_back(std::move(disjoint));
  }
  return plans;
}
