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

  /// Why it got no register in its loop, why nothing gathers it across the
  /// kernel, and why its subgroup does not combine.
  llvm::StringRef loopObstacle, gatheringObstacle, combiningObstacle;

  bool isGathered() const { return kernelRegister || table; }
};

/// Takes a thread's updates of one cell until the kernel ends.
struct RegisterPlan {
  llvm::SmallVector<unsigned> sites;
  Combining combining = Combining::None;
  /// The workgroup's totals meet in workgroup memory.
  bool meetsInWorkgroup = false;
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

  /// The cache keeps the first cell that reaches each slot.
  unsigned cacheSlots = 0;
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

  /// A smaller launch or workgroup is not folded, and gathers nothing.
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
  bool isLinear = false;
};

struct KernelPlan {
  bool gathers() const { return grid.form != GridPlan::Form::Unchanged; }

  std::vector<SitePlan> sites;
  /// Each is a loop, and how many of its rounds run together.
  llvm::SmallVector<std::pair<unsigned, unsigned>> packedLoops;
  llvm::SmallVector<RegisterPlan, 0> registers;
  llvm::SmallVector<TablePlan, 0> tables;
  GridPlan grid;
};

/// A further entry point, which our runtime takes if the conditions hold.
struct VariantPlan : KernelPlan {
  llvm::StringRef suffix;
  std::vector<Expr> conditions;
  /// The parameters that the conditions show to overlap no other.
  llvm::SmallSetVector<unsigned, 4> aloneParameters;
  /// Nothing if the variant keeps the user's grid.
  std::optional<Expr> workgroups;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_PLANNER_PLAN_H
