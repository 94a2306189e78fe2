//===- Batches.cpp - Which atomics are issued together --------------------===//

#include "Planner/Batches.h"

#include "Planner/Legality.h"
#include "Target/Backend.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/bit.h"

using namespace llvm;
using namespace gpuatomic;

/// Which lanes are expected to share the addresses of a batch.
enum class Sharing : uint8_t { None, Runs, All };

/// Each site holds its operand in a register until its batch is issued. A
/// kernel with more than `minBatch` of them needs a bound on its registers,
/// which a long one could not keep without spilling.
constexpr unsigned minBatch = 4, maxBatch = 16, maxBoundedOps = 500;
/// Each word of a key costs a shuffle.
constexpr unsigned maxKeyWords = 6;
/// The lanes that share one row's updates.
constexpr unsigned maxSpread = 4;
/// These bound the time to compile.
constexpr unsigned maxDistance = 64, maxBatchedSites = 256,
                   maxReconvergences = 8;

namespace {
class BatchPlanner {
public:
  BatchPlanner(const KernelSummary &summary, const Target &target,
               KernelPlan &plan)
      : summary(summary), target(target), plan(plan) {}

  void add(unsigned site);
  void closeAll();

private:
  /// What the sites of a batch have in common: a segment, a family, a memory,
  /// and either the inputs that differ between lanes, or a row.
  using Class = std::tuple<unsigned, decltype(UpdateTraits::family), bool,
                           Sharing, SmallVector<unsigned, 2>>;

  bool staysInPlace(unsigned site) const;
  bool shouldPack(unsigned site) const;
  bool shouldSpread(unsigned site) const;
  std::optional<Class> classify(unsigned site) const;
  bool areAdjacent(unsigned site, unsigned next) const;
  bool hasRoom(const BatchPlan &batch, unsigned site) const;
  void cutIntoRows(BatchPlan &batch, ArrayRef<unsigned> members) const;
  void findRows(BatchPlan &batch) const;
  void close(BatchPlan batch);

  const KernelSummary &summary;
  const Target &target;
  KernelPlan &plan;
  std::map<Class, BatchPlan> open;
  unsigned batched = 0, reconvergences = 0;
};
} // namespace

bool BatchPlanner::staysInPlace(unsigned position) const {
  const SitePlan &own = plan.sites[position];
  const SiteSummary &site = summary.sites[position];
  return !own.loop && !own.isPrivatized() && !site.update.isFinal &&
         !is_contained(make_first_range(plan.packedLoops),
                       summary.accesses[site.access].loop);
}

/// Where neighbouring lanes update adjacent cells, their atomics coalesce.
static bool gainsFromRows(const KernelSummary &summary,
                          const SiteSummary &site) {
  return summary.getFootprint(site).memories.isGlobal() &&
         !site.acrossThreads.hasStride(1);
}

bool BatchPlanner::shouldPack(unsigned position) const {
  const SiteSummary &site = summary.sites[position];
  return site.update.packingWidth > 1 && gainsFromRows(summary, site);
}

static bool spreadingPays(const KernelSummary &summary, const SiteSummary &site,
                          const Target &target) {
  return gainsFromRows(summary, site) && !site.isLeaderOnly &&
         !site.update.retries && getTuning(target).hasCheapShuffles;
}

bool BatchPlanner::shouldSpread(unsigned site) const {
  return canMoveToOtherLane(summary, site, target) &&
         spreadingPays(summary, summary.sites[site], target);
}

std::optional<BatchPlanner::Class>
BatchPlanner::classify(unsigned position) const {
  const SiteSummary &site = summary.sites[position];
  Memories memories = summary.getFootprint(site).memories;
  Combining combining = plan.sites[position].combining;
  if (!site.address || site.update.isResultUsed || memories.threadPrivate ||
      !staysInPlace(position))
    return std::nullopt;

  Sharing sharing = Sharing::None;
  SmallVector<unsigned, 2> common = {site.address->row};
  if (combining != Combining::None) {
    common = site.address->inputs;
    erase_if(common, [&](unsigned input) {
      return summary.addressInputs[input].isShared;
    });
    sharing = common.empty() ? Sharing::All : Sharing::Runs;
    // Runs would leave the other lanes of a group to collide.
    if (sharing == Sharing::Runs && combining == Combining::Groups)
      return std::nullopt;
  } else if (!shouldPack(position) && !shouldSpread(position)) {
    return std::nullopt;
  }
  return Class(site.segment, site.update.family, memories.isGlobal(), sharing,
               std::move(common));
}

bool BatchPlanner::areAdjacent(unsigned site, unsigned next) const {
  const SiteSummary &a = summary.sites[site], &b = summary.sites[next];
  return a.address->row == b.address->row &&
         uint64_t(b.address->offset) - a.address->offset == a.update.cellBytes;
}

bool BatchPlanner::hasRoom(const BatchPlan &batch, unsigned position) const {
  const SiteSummary &site = summary.sites[position];
  bool isBounded = summary.maxThreads ||
                   getBackend(target).threadBoundAttribute.empty() ||
                   (summary.isKernel && summary.size <= maxBoundedOps);
  // A new row starts only where all of it is likely to fit.
  unsigned needed = areAdjacent(batch.sites.back(), position) ? 1 : 3;
  if (batch.sites.size() + (isBounded ? needed : 1) >
          (isBounded ? maxBatch : minBatch) ||
      site.access - summary.sites[batch.sites.back()].access > maxDistance)
    return false;
  // Rows change the order of their updates, so those that must keep it need
  // cells of their own. An index cannot wrap around within so few bytes.
  return all_of(batch.sites, [&](unsigned member) {
    const SiteSummary &other = summary.sites[member];
    uint64_t bytes = uint64_t(site.address->offset) - other.address->offset;
    return (site.update.isDeferrable() && other.update.isDeferrable()) ||
           (bytes != 0 && bytes % site.update.cellBytes == 0 &&
            std::min(bytes, -bytes) < 256);
  });
}

static bool addToKey(const KernelSummary &summary, const SiteSummary &site,
                     BatchPlan &batch) {
  if (!batch.mergesRuns)
    return true;
  SmallSetVector<unsigned, 4> key = batch.key;
  key.insert_range(site.address->inputs);
  unsigned words = 0;
  for (unsigned input : key) {
    unsigned bits = summary.addressInputs[input].bits;
    words += bits > 64 ? maxKeyWords + 1 : divideCeil(bits, 32);
  }
  if (words <= maxKeyWords)
    batch.key = std::move(key);
  return words <= maxKeyWords;
}

void BatchPlanner::add(unsigned position) {
  std::optional<Class> common = classify(position);
  if (!common)
    return;
  const SiteSummary &site = summary.sites[position];
  BatchPlan &batch = open[*common];
  if (!batch.sites.empty()) {
    StringRef &obstacle = plan.sites[position].batchObstacle;
    bool fits = hasRoom(batch, position);
    if (fits)
      obstacle = getDelayObstacle(summary, batch.sites, position);
    if (fits && obstacle.empty() && addToKey(summary, site, batch))
      return batch.sites.push_back(position);
    close(std::exchange(batch, {}));
  }
  batch.triesButterfly = std::get<Sharing>(*common) == Sharing::All;
  batch.mergesRuns = std::get<Sharing>(*common) != Sharing::None;
  if (addToKey(summary, site, batch))
    batch.sites.push_back(position);
}

/// `members` update adjacent cells.
void BatchPlanner::cutIntoRows(BatchPlan &batch,
                               ArrayRef<unsigned> members) const {
  auto holds = [&](auto test) {
    return all_of(members, [&](unsigned member) {
      return (this->*test)(batch.sites[member]);
    });
  };
  unsigned width = UINT_MAX;
  for (unsigned member : members)
    width =
        std::min(width, summary.sites[batch.sites[member]].update.packingWidth);
  bool spreads = holds(&BatchPlanner::shouldSpread);
  bool packs = holds(&BatchPlanner::shouldPack);
  while (members.size() > 1) {
    // Lanes whose vectors are not aligned would hold the others up.
    const SiteSummary &first = summary.sites[batch.sites[members.front()]];
    size_t aligned = MinAlign(first.address->alignment, first.address->offset) /
                     first.update.cellBytes;
    size_t size = std::min({size_t(width), aligned, bit_floor(members.size())});
    bool isVector = packs && size > 1 && (members.size() != 3 || !spreads);
    if (!isVector)
      size = spreads ? std::min<size_t>(members.size(), maxSpread) : 1;
    if (size > 1)
      batch.rows.push_back({to_vector<4>(members.take_front(size)), isVector});
    members = members.drop_front(size);
  }
}

void BatchPlanner::findRows(BatchPlan &batch) const {
  auto order = to_vector(seq<unsigned>(batch.sites.size()));
  sort(order, [&](unsigned a, unsigned b) {
    auto getPlace = [&](unsigned member) {
      const AddressForm &address = *summary.sites[batch.sites[member]].address;
      return std::tuple(address.row, address.offset, member);
    };
    return getPlace(a) < getPlace(b);
  });
  for (ArrayRef<unsigned> rest = order; !rest.empty();) {
    size_t size = 1;
    while (size < rest.size() &&
           areAdjacent(batch.sites[rest[size - 1]], batch.sites[rest[size]]))
      ++size;
    cutIntoRows(batch, rest.take_front(size));
    rest = rest.drop_front(size);
  }
}

void BatchPlanner::close(BatchPlan batch) {
  if (batch.sites.size() < 2 || batched + batch.sites.size() > maxBatchedSites)
    return;
  // If no thread's number goes into the addresses, only a partial subgroup
  // misses the butterfly. Code for it would take registers from the rest.
  bool mayPart = any_of(batch.sites, [&](unsigned site) {
    return summary.sites[site].acrossThreads.followsThread;
  });
  if (batch.triesButterfly && !mayPart)
    batch.mergesRuns = false;
  else
    findRows(batch);
  if (!batch.triesButterfly && !batch.mergesRuns && batch.rows.empty())
    return;
  for (unsigned site : batch.sites)
    batch.anchors.push_back(
        find_if(batch.sites,
                [&](unsigned other) {
                  const AddressForm &a = *summary.sites[site].address,
                                    &b = *summary.sites[other].address;
                  return a.row == b.row && a.narrowOffset == b.narrowOffset;
                }) -
        batch.sites.begin());
  // A driver computes some addresses again, from code that reconverging would
  // cut.
  batch.reconverges = batch.triesButterfly &&
                      summary.sites[batch.sites.back()].canReconverge &&
                      !summary.mayWait && !plan.privatizes() &&
                      reconvergences < maxReconvergences;
  reconvergences += batch.reconverges;
  batched += batch.sites.size();
  plan.needsThreadBound |= batch.sites.size() > minBatch;
  for (unsigned site : batch.sites)
    plan.sites[site].batch = plan.batches.size();
  plan.batches.push_back(std::move(batch));
}

void BatchPlanner::closeAll() {
  SmallVector<BatchPlan, 0> left(make_second_range(open));
  erase_if(left, [](const BatchPlan &batch) { return batch.sites.empty(); });
  // The map's order follows addresses in memory, which vary from run to run.
  sort(left, [](const BatchPlan &a, const BatchPlan &b) {
    return a.sites.front() < b.sites.front();
  });
  for (BatchPlan &batch : left)
    close(std::move(batch));
}

void gpuatomic::planBatches(const KernelSummary &summary, const Target &target,
                            KernelPlan &plan) {
  // Coarsening would take the subgroup ops of several threads for one.
  if (plan.grid.width > 1)
    return;
  BatchPlanner planner(summary, target, plan);
  for (unsigned site : seq<unsigned>(summary.sites.size()))
    planner.add(site);
  planner.closeAll();
}
