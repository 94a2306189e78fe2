//===- Backend.h - What follows from a target's API -------------*- C++ -*-===//
//
// One table for each back end, in Backends/. It holds what no device can
// change, and so what no target file has a key for.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_LIB_TARGET_BACKEND_H
#define GPUATOMIC_LIB_TARGET_BACKEND_H

#include "gpuatomic/Target/Target.h"

namespace gpuatomic {

/// The numbers of the address spaces in LLVM IR.
struct AddressSpaces {
  unsigned global, workgroup, threadPrivate, generic;
  /// Memory that no kernel can write.
  unsigned constant;
  /// Other numbers for parts of global memory.
  llvm::ArrayRef<unsigned> alsoGlobal;
  /// The workgroup memory of a whole cluster.
  std::optional<unsigned> cluster = std::nullopt;
};

struct MemoryModel {
  /// An atomic on a thread's own memory is defined.
  bool hasPrivateAtomics = true;
  /// 8- and 16-bit atomic loads and stores are instructions.
  bool hasSubwordMoves = false;
  /// `cas.i16` brings a 16-bit load, store and exchange with it.
  bool hasMovesWithSubwordExchange = false;
  /// Where 64-bit updates are loops in the driver, a load, a store and an
  /// exchange are too.
  bool loopsOnMoves = false;
  /// A seq_cst access that is made of fences needs one after it too.
  bool needsTrailingSeqCstFence = true;
  /// The lanes that a branch parts run together again after it, unasked.
  bool alwaysReconverges = true;
  /// Before this `Target::version`, an atomic on workgroup memory is not atomic
  /// against a store.
  unsigned atomicWorkgroupStoresSince = 0;
  /// A generic pointer may be into another workgroup's memory.
  bool reachesOtherWorkgroups = false;
  /// The first `Target::version` with a scope for clusters, if there is one.
  std::optional<unsigned> clusterScopeSince = std::nullopt;
  /// An op among the active lanes leaves the scheduling of lanes as it is.
  /// Elsewhere one such op makes a driver run the whole kernel in lockstep, in
  /// which a lane that waits for another waits for ever.
  bool laneOpsKeepProgress = false;
};

/// What a function or an op that the back end supplies does.
struct BuiltIn {
  enum class Kind : uint8_t {
    /// It may do anything.
    Unknown,
    /// Its result depends on its operands alone.
    Pure,
    /// The same, and it reads or writes through its pointer operands.
    AccessesOperands,
    ThreadId,
    WorkgroupId,
    GlobalId,
    WorkgroupSize,
    GridSize,
    GlobalSize,
    GlobalOffset,
    LaneId,
    /// Another fact of a thread's place in its workgroup.
    SubgroupQuery,
    /// The threads of a workgroup or of a subgroup meet at it.
    Collective,
    Fence,
    /// It ends the whole launch.
    Abort,
    /// It orders no memory, but is not known to be any of the above.
    Opaque,
  };

  /// Tells whether it gives a number of the launch, along one dimension.
  bool isLaunchQuery() const {
    return kind >= Kind::ThreadId && kind <= Kind::GlobalOffset;
  }
  bool mayFence() const { return kind == Kind::Fence || kind == Kind::Unknown; }

  Kind kind = Kind::Unknown;
  /// For a launch query. Without it, the first operand names the dimension.
  std::optional<unsigned> dimension = std::nullopt;
  /// It is an atomic, or holds one.
  bool isAtomic = false;
};

/// The optimiser's costs. Each decides speed, and none a result.
struct Tuning {
  /// Shuffles cost less than the atomics that they may save.
  bool hasCheapShuffles = true;
  /// A kernel whose updates all miss its table loses little to its barriers.
  bool hasCheapBarriers = true;
  /// Threads that collide in a compare-exchange loop go round it together.
  bool collidesInLoops = true;
  /// A scan of a subgroup costs as much as the atomics of so many lanes.
  unsigned minSavedLanes = 16;
  /// The driver's assembler combines a subgroup's 32-bit integer updates of one
  /// cell, with an instruction that does so faster.
  bool assemblerCombines = false;
  /// An atomic load costs less than an update.
  bool hasCheapAtomicLoads = true;
  /// A cache costs less than the atomics that it may save.
  bool gainsFromCaches = true;
  /// The most elements of a vector load or store.
  unsigned widestVector = 4;
  /// The least bytes that a thread's vector atomics should take in all.
  unsigned bytesInFlight = 0;
  /// Neighbouring threads gain nothing from a vector atomic of more bytes.
  unsigned widestAtomicBytes = 16;
  /// The mere presence of a 64-bit division slows a short kernel down.
  bool hasSlowWideDivision = false;
  /// The most copies of a cell in a table, for a native atomic and for a loop.
  unsigned nativeCopies = 32, loopCopies = 64;
  /// The threads that one multiprocessor runs at once, and its workgroups.
  unsigned residentThreads = 2048, residentWorkgroups = 8;
  /// The largest workgroup of a variant.
  unsigned variantWorkgroupSize = 1024;
  /// The base-2 logarithm of the threads that keep the device busy.
  unsigned logBusyThreads = 18;
  /// The driver ends a thread's loops after so many rounds in all, if not 0.
  unsigned maxLoopRounds = 0;
};

/// How a kernel gets workgroup memory that is sized at launch.
enum class DynamicMemory : uint8_t {
  /// An external array, as CUDA's `extern __shared__`.
  Array,
  /// A last argument, as OpenCL's `local` pointer.
  Argument,
  /// It declares all the memory that its other arrays leave.
  Remainder,
};

struct Backend {
  /// The `Triple::getArchTypeName`s of its LLVM IR. None if it takes no IR.
  llvm::ArrayRef<llvm::StringRef> architectures;
  AddressSpaces addressSpaces;
  MemoryModel memoryModel;
  /// Knows a built-in by its symbol.
  BuiltIn (*findBuiltIn)(llvm::StringRef symbol);
  /// The function attribute that bounds a workgroup's threads, where a kernel
  /// without it may get so many registers that a large workgroup cannot start.
  llvm::StringRef threadBoundAttribute;
  /// Upstream converts the workgroup attributions of a `gpu.func` for it.
  bool takesAttributions = false;
  /// The built-in that gives the threads of a launch, where that need not be
  /// the workgroups times their size.
  llvm::StringRef globalSizeSymbol;
  /// Its LLVM IR goes on through LLVM's SPIR-V back end.
  bool needsSPIRVWorkarounds = false;
  /// The MLIR dialects that are its own instructions.
  llvm::ArrayRef<llvm::StringRef> ownDialects;
  /// The lanes of every subgroup, or 0 if that depends on the device.
  unsigned fixedSubgroupSize = 0;
  /// Every device has a sum, a minimum and a maximum over a whole subgroup.
  bool hasUniformReductions = false;
  /// A thread can end the launch, with a message.
  bool canAbort = false;
  /// The most elements of a vector type.
  unsigned maxVectorElements = 16;
  /// One instruction computes two 16-bit floats.
  bool hasPairedArithmetic = false;
  DynamicMemory dynamicMemory = DynamicMemory::Array;
  /// The workgroup memory that a GPU's driver may add to a kernel's own, and
  /// what it may add for each thread if the threads work together.
  unsigned driverWorkgroupBytes = 0, driverBytesPerThread = 0;
  Tuning gpu, cpu;
};

const Backend &getCUDABackend();
const Backend &getLevelZeroBackend();
const Backend &getVulkanBackend();

const Backend &getBackend(Api api);
inline const Backend &getBackend(const Target &target) {
  return getBackend(target.api);
}
/// The back end that takes LLVM IR for `architecture`, or null.
const Backend *findBackend(llvm::StringRef architecture);

inline const MemoryModel &getMemoryModel(const Target &target) {
  return getBackend(target).memoryModel;
}
inline const Tuning &getTuning(const Target &target) {
  return target.isCPU ? getBackend(target).cpu : getBackend(target).gpu;
}

/// Asks every back end, since front ends mix their built-ins.
BuiltIn findBuiltIn(llvm::StringRef symbol);
/// `isVolatile` says that the assembly is marked as having effects.
BuiltIn classifyAssembly(llvm::StringRef text, bool isVolatile);

/// On Vulkan each argument takes a slot of the push constants. If the slots do
/// not fit, the push constants hold the address of a buffer of them.
inline constexpr unsigned argumentSlotBytes = 8;
inline bool pushesArguments(const Target &target, size_t count) {
  return count * argumentSlotBytes <= target.argumentBytes;
}

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TARGET_BACKEND_H
