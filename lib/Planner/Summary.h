//===- Summary.h - A kernel, as the planner sees it -------------*- C++ -*-===//
//
// It names no IR. Analysis/Summarize.h fills it from MLIR, and
// Compiler/LLVM/IR/Summarize.h from LLVM IR. Its parts refer to each other by
// their positions. An obstacle is a clause that says what stands in the way,
// and is empty if nothing does.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_LIB_PLANNER_SUMMARY_H
#define GPUATOMIC_LIB_PLANNER_SUMMARY_H

#include "Planner/AddressForm.h"
#include "Planner/Origin.h"
#include "Planner/StrideEstimate.h"
#include "gpuatomic/Bundle/Expr.h"
#include "gpuatomic/Target/Target.h"

#include <vector>

namespace gpuatomic {

/// What one `modify` is, and how the target does it, wherever it stands.
struct UpdateTraits {
  /// Why its operand may not be merged with others ahead of memory.
  llvm::StringRef combiningObstacle;
  bool isResultUsed = false, hasConstantOperand = false;
  /// The optimiser made it, and has nothing more to gain from it.
  bool isFinal = false;
  /// Updates of one family have one kind and type, and so commute.
  std::pair<unsigned, const void *> family;
  bool adds = false, isIntegerSum = false;
  /// The size of its cell, and of a partial result.
  unsigned cellBytes = 0, partialBytes = 0;

  /// It is one instruction, which may be on the word around the cell.
  bool isOneInstruction = false;
  /// Contention makes it go round again, here or in the driver.
  bool retries = false;
  /// How a partial result is applied to workgroup memory.
  Support inWorkgroup = Support::Absent;
  /// How many adjacent cells one instruction can update.
  unsigned packingWidth = 1;
  /// A load can show that it would change nothing.
  bool canReadFirst = false;

  bool isDeferrable() const {
    return combiningObstacle.empty() && !isResultUsed;
  }
};

/// A read or a write, atomic or not.
struct MemoryAccess {
  Footprint footprint;
  /// An access can follow another in a thread only if its stage is no earlier.
  /// All of a loop is one stage.
  unsigned stage = 0;
  /// The innermost loop around it.
  std::optional<unsigned> loop;
  /// The site that it is, if any.
  std::optional<unsigned> site;
  bool isLoad = false;
};

struct LoopSummary {
  std::optional<unsigned> parent;
  /// How many rounds it is taken to run.
  unsigned rounds = 1;
  /// Why no update can wait until the loop ends, whatever it accesses.
  llvm::StringRef obstacle;
  /// It counts by one, and holds only loads, arithmetic and sites.
  bool canInterleave = false;
  /// Those of inner loops too.
  std::vector<unsigned> accesses;
};

/// What a table can number its cells from.
struct BufferSummary {
  /// False if only the addresses themselves tell its cells apart, as behind a
  /// loaded pointer.
  bool hasBase = true;
  /// The cells from its first to its last, if a launch knows that.
  std::optional<Expr> span;
  unsigned rank = 1;
};

/// One `modify`, in its place.
struct SiteSummary {
  UpdateTraits update;
  unsigned access = 0;
  /// Sites with the same number have the same address.
  unsigned cell = 0;
  std::optional<unsigned> buffer;

  /// These three are proven. The address can be computed again outside the
  /// loop, or for the last of them, at the end of the kernel.
  std::optional<unsigned> invariantLoop;
  bool isSameInWorkgroup = false;
  bool isSameAcrossWorkgroups = false;

  /// These three are guesses. The estimate counts cells.
  StrideEstimate acrossThreads;
  bool isContiguousInLoop = false;
  /// One lane of a subgroup runs it, as under `if (threadIdx.x == 0)`.
  bool isLeaderOnly = false;

  /// Nothing if its address cannot be handed to another lane.
  std::optional<AddressForm> address;
  /// Sites with the same number run one after the other, in the same threads,
  /// with only arithmetic and accesses between them.
  unsigned segment = 0;
  /// The threads that skip it can be led through its place, in each round of
  /// its loop, or else in the kernel.
  bool canReconverge = false;

  /// A guess: its old value ends a loop.
  bool endsLoop = false;
  /// A loop may wait for its old value to change.
  bool mayWait = false;
  bool mayRunFence = false;

  bool isSameInLaunch() const {
    return isSameInWorkgroup && isSameAcrossWorkgroups;
  }
};

/// A compare-exchange whose failure a load could stand for.
struct ExchangeSummary {
  unsigned access = 0;
  bool expectsConstant = false;
  /// These three are guesses, as for a site.
  StrideEstimate acrossThreads;
  bool isLeaderOnly = false, endsLoop = false;
};

struct KernelSummary {
  /// Enters `access` in the loops around it, and gives its position.
  unsigned addAccess(MemoryAccess access);
  /// Notes what keeps every update in its place, in the kernel and in `loop`
  /// and those around it.
  void addObstacle(llvm::StringRef why, std::optional<unsigned> loop);
  /// Notes an op at which threads synchronise, such as a barrier. `isUniform`
  /// says that all of a workgroup's threads reach it, or none.
  void addCollective(bool isUniform, std::optional<unsigned> loop);
  /// Counts one op. `divides` says that it divides by a variable.
  void addWork(std::optional<unsigned> loop, bool divides);
  /// Notes a load in a loop, at an address that counts `bytes` for a stride
  /// of 1.
  void addRepeatedLoad(const StrideEstimate &acrossThreads, unsigned bytes);
  /// How often a thread is taken to run what is directly in `loop`.
  double getFrequency(std::optional<unsigned> loop) const;

  const Footprint &getFootprint(const SiteSummary &site) const {
    return accesses[site.access].footprint;
  }

  std::vector<SiteSummary> sites;
  std::vector<MemoryAccess> accesses;
  std::vector<LoopSummary> loops;
  std::vector<BufferSummary> buffers;
  std::vector<AddressInput> addressInputs;
  std::vector<ExchangeSummary> exchanges;
  /// The number of the segment that is being summarised.
  unsigned segment = 0;

  bool isKernel = false;
  /// Why workgroups may not run one after another, with their updates put off.
  llvm::StringRef obstacle;
  bool argumentsAreDisjoint = false;
  /// A thread may wait in a loop for another, here or in a caller or a callee.
  bool mayWait = false;

  /// Its ops; the instructions that they are taken to be; and how many of those
  /// a thread is taken to run.
  unsigned size = 0, length = 0;
  double work = 0;
  /// False if threads work together, through barriers, workgroup memory or
  /// subgroups, so that a workgroup must keep its shape.
  bool hasIndependentThreads = true;
  bool hasPrivateMemory = false;
  /// Each thread loops over data of its own, far from its neighbours'.
  bool walksRows = false;
  /// It has a compare-exchange, or an atomic load or store.
  bool hasOtherAtomics = false;
  uint64_t workgroupBytes = 0;
  bool hasDynamicWorkgroupMemory = false;
  /// The most threads of a workgroup, if the kernel bounds them.
  std::optional<unsigned> maxThreads;

  /// It reads its position along x alone.
  bool isLinear = true;
  /// Its workgroups can tell each other apart.
  bool readsWorkgroupId = false;
  /// Other workgroups than the user's could run it cheaply.
  bool canReshape = true;
  /// Coarsening can see its atomics, and so merge them.
  bool canShareAtomics = true;
  /// Neighbours share vector atomics only if these are multiples of their
  /// number, and those multiples of 16.
  std::vector<Expr> rowLengths, rowAddresses;
};

/// The obstacles that either IR may find.
namespace obstacles {
inline constexpr llvm::StringLiteral helper =
    "the atomic is in a function that is not a kernel";
inline constexpr llvm::StringLiteral call =
    "the kernel calls a function whose body cannot be inlined";
inline constexpr llvm::StringLiteral fence =
    "the kernel has a fence, which may publish the update";
inline constexpr llvm::StringLiteral order =
    "the kernel has an ordered atomic; --assume-relaxed would lift that";
inline constexpr llvm::StringLiteral wait =
    "a thread may wait for another through memory";
inline constexpr llvm::StringLiteral clusters = "the kernel uses clusters";
inline constexpr llvm::StringLiteral opaque =
    "the kernel has an op whose effects are not known";
inline constexpr llvm::StringLiteral unstructured =
    "the kernel's control flow is not structured";
} // namespace obstacles

/// What a loop whose rounds are not known counts as.
inline constexpr unsigned assumedRounds = 16;

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_PLANNER_SUMMARY_H
