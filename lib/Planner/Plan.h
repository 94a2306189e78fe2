//===- Plan.h - What is to be done with a kernel ----------------*- C++ -*-===//
//
// The planner's decisions, each with its reason. The rewrites carry them out
// and decide nothing, and `--explain` prints them.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_LIB_PLANNER_PLAN_H
#define GPUATOMIC_LIB_PLANNER_PLAN_H

#include "Planner/Summary.h"

namespace gpuatomic {

/// How the lanes of a subgroup find those that share their address.
enum class Combining : uint8_t {
  None,
  /// They all do.
  All,
  /// Each compares with its neighbour, and nothing more is done if few agree.
  Runs,
  /// Every set of equal addresses is found.
  Groups,
};

/// The way of one site's operands to memory.
struct SitePlan {
  /// The loop across which a register takes them. One update after the loop
  /// then stands for the site, in all that follows.
  std::optional<unsigned> loop;
  /// The first of the sites that share that register. The rest vanish.
  unsigned leader = 0;
  /// A position in the plan's `registers`, or in its `tables`.
  std::optional<unsigned> kernelRegister, table;
  /// For when neither of those takes it.
  Combining combining = Combining::None;
  /// The rounds of its loop, or neighbouring threads, share one atomic.
  bool isPacked = false, isCoarsened = false;
  /// A position in the plan's `batches`.
  std::optional<unsigned> batch;
  /// One thread adds for its workgroup, and hands the old values out.
  bool isTicket = false;
  /// It is skipped where a load shows that it would change nothing.
  bool readsFirst = false;
  /// Two lanes whose cells make up a word share a vector atomic.
  bool pairsLanes = false;

  /// Why it got no register in its loop, why nothing privatises it across the
  /// kernel, why its subgroup does not combine, and why the site before it
  /// does not wait for it.
  llvm::StringRef loopObstacle, privatizationObstacle, combiningObstacle,
      batchObstacle;

  bool isPrivatized() const { return kernelRegister || table; }
};

/// Sites that follow each other, and are issued together at the last of them.
struct BatchPlan {
  /// Updates of adjacent cells.
  struct Row {
    /// Positions in `sites`, by rising address.
    llvm::SmallVector<unsigned, 4> members;
    /// They are one vector atomic. If not, they move to adjacent lanes.
    bool isVector = false;
  };

  llvm::SmallVector<unsigned> sites;
  /// For each, the position of the first whose address differs by a constant.
  llvm::SmallVector<unsigned> anchors;
  /// The inputs of their addresses.
  llvm::SmallSetVector<unsigned, 4> key;
  /// A whole subgroup that shares the addresses adds up in one butterfly. The
  /// rest of the plan is for the other subgroups.
  bool triesButterfly = false;
  /// The lanes that skip the sites come by, to take part in the butterfly.
  bool reconverges = false;
  /// Runs of lanes with the same addresses are found once, for all sites.
  bool mergesRuns = false;
  llvm::SmallVector<Row, 0> rows;
};

/// Takes a thread's updates of one cell until the kernel ends.
struct RegisterPlan {
  llvm::SmallVector<unsigned> sites;
  Combining combining = Combining::None;
  /// The workgroup's totals are reduced in workgroup memory.
  bool reducesInWorkgroup = false;
};

/// Workgroup memory in front of one buffer: a window, a cache, or both. An
/// update that neither takes goes to the buffer.
struct TablePlan {
  unsigned getWindowCells() const { return headSlots / copies + tailSlots; }
  bool hasWindow() const { return headSlots + tailSlots != 0; }

  llvm::SmallVector<unsigned> sites;
  unsigned buffer = 0;

  /// The window holds the first cells after the base. Those of its head are in
  /// `copies` each, and those of its tail in one.
  unsigned headSlots = 0, copies = 1, tailSlots = 0;
  /// The launch has tested that the head holds the whole buffer. It then has
  /// as many copies as fit, up to `copies`.
  bool holdsWholeBuffer = false;
  /// So many of the sites keep a run of updates to one cell in registers.
  unsigned runs = 0;

  /// The cache keeps the first cell that reaches each slot, or with
  /// `admitsRepeats` the first that does so twice in a row.
  unsigned cacheSlots = 0;
  bool admitsRepeats = false;
  /// A hot cell then has the cache's copies, even if the window holds it.
  bool asksCacheFirst = false;
  /// A slot's total is in so many copies, of which a thread has one.
  unsigned cacheCopies = 1;
  /// The launch has tested that each cell's number fits in a key.
  bool keysFit = false;
  /// Each subgroup samples its first updates, and drops the cache unless they
  /// show that it pays.
  bool adapts = false;
  /// Runs of lanes with one address merge before they ask the cache.
  bool mergesRuns = false;

  /// A 64-bit sum is two 32-bit ones, with a carry between them.
  bool addsInHalves = false;
};

/// How the workgroups that run cover the user's grid.
struct GridPlan {
  enum class Form : uint8_t {
    /// They are the user's, and the code stays in its place.
    Unchanged,
    /// They are the user's. One in every few runs the threads of the next ones
    /// too, which return at once.
    Folded,
    /// The runtime launches fewer, of the user's shape.
    Workgroups,
    /// The runtime launches workgroups of `workgroupSize` threads.
    Threads,
  };

  Form form = Form::Unchanged;
  /// How many logical threads one thread has in flight at once.
  unsigned width = 1;

  /// A smaller launch or workgroup is not folded, and privatises nothing.
  uint64_t minThreads = 0;
  unsigned minWorkgroupSize = 1;
  /// The base-2 logarithms of the threads that must be left running for a fold
  /// by up to `width`, and by more; and of the largest fold.
  unsigned logBusyThreads = 0, logBalancedThreads = 0, logMaxFold = 0;
  /// A logical workgroup must end before the next one starts.
  bool needsBarrier = false;

  unsigned workgroupSize = 0;
  /// The logical threads of one thread are neighbours, for vector accesses. If
  /// not they are a workgroup apart, which keeps scalar accesses coalesced.
  bool adjacent = false;
  /// So many groups of such neighbours are in flight, a workgroup apart.
  unsigned depth = 1;
  bool isLinear = false;
  /// The tables are in workgroup memory that the launch provides.
  bool usesLaunchMemory = false;
};

/// A launch whose cells overflow the device's cache runs the kernel several
/// times over, and each sweep updates only a part of them.
struct SweepPlan {
  /// The base-2 logarithms of the bits in which a sample notes the sectors and
  /// the pages that it sees. Each set also has a counter, and padding.
  static constexpr unsigned logSectorBits = 14, logPageBits = 10;
  static constexpr int64_t sampleBytes =
      ((1 << logSectorBits) + (1 << logPageBits)) / 8 + 2 * 16;

  /// Memory is dealt out to the parts in pages of this size.
  unsigned logPageBytes = 0;
  /// A launch is sampled if it has so many threads, and swept if the sample
  /// reaches a number of pages in this range.
  uint64_t minThreads = 0;
  unsigned minPages = 0, maxPages = 0;
  unsigned pagesPerPart = 0, maxParts = 0;
  /// The threads that sweep a folded grid. They must all run at once.
  unsigned workers = 0;
};

struct KernelPlan {
  bool privatizes() const { return grid.form != GridPlan::Form::Unchanged; }

  std::vector<SitePlan> sites;
  /// Each is a loop, and how many of its rounds run together.
  llvm::SmallVector<std::pair<unsigned, unsigned>> packedLoops;
  llvm::SmallVector<RegisterPlan, 0> registers;
  llvm::SmallVector<TablePlan, 0> tables;
  llvm::SmallVector<BatchPlan, 0> batches;
  /// The compare-exchanges that follow a load of their cell.
  llvm::SmallVector<unsigned> guardedExchanges;
  GridPlan grid;
  std::optional<SweepPlan> sweeps;
  /// The code needs so many more registers that the kernel must state its
  /// largest workgroup.
  bool needsThreadBound = false;
};

/// A further entry point, which our runtime takes if the conditions hold.
struct VariantPlan : KernelPlan {
  llvm::StringRef suffix;
  std::vector<Expr> conditions;
  /// The parameters that the conditions show to overlap no other.
  llvm::SmallSetVector<unsigned, 4> aloneParameters;
  /// Nothing if the variant keeps the user's grid.
  std::optional<Expr> workgroups;
  /// They are so few that their flushes need no help in a compare-exchange.
  bool flushesInTurn = false;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_PLANNER_PLAN_H
