//===- Accumulation.h - Buffers that are only accumulated into --*- C++ -*-===//
//
// When the contention optimiser's rewrites are legal. An obstacle is a clause
// that says what stands in the way, and is empty if nothing does.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_LIB_ANALYSIS_ACCUMULATION_H
#define GPUATOMIC_LIB_ANALYSIS_ACCUMULATION_H

#include "gpuatomic/Analysis/Strategy.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace gpuatomic {

/// The kind that merges two operands of `kind`: a subtraction's are added.
/// Gives nothing for a kind whose operands cannot be merged.
std::optional<Kind> getCombiningKind(Kind kind);

/// Why the op's operand may not be merged with others ahead of memory.
llvm::StringRef getCombiningObstacle(ModifyOp op, const Target &target);

/// Why the op may not be merged with others and also carried out later.
llvm::StringRef getDeferringObstacle(ModifyOp op, const Target &target);

/// The bases that `op` itself reads or writes through. Gives nothing if it may
/// touch any memory or order accesses, as a call, a barrier or a fence does.
std::optional<llvm::SmallVector<mlir::Value, 2>>
getAccessedBases(mlir::Operation *op);

/// Finds the loops whose updates of one cell can wait until they end.
class LoopAccumulation {
public:
  /// The outermost such loop around `op`, or null.
  mlir::scf::ForOp findLoop(ModifyOp op, const Target &target);

private:
  bool leavesAlone(mlir::scf::ForOp loop, ModifyOp op, const Target &target);

  using Key = std::tuple<mlir::Operation *, mlir::Value, mlir::Type, unsigned>;
  llvm::DenseMap<Key, bool> known;
};

/// How many adjacent updates by `op` one instruction can do, or 1.
unsigned getPackingWidth(ModifyOp op, const Target &target);

/// How many rounds of `loop` can share vector atomics, or 1 if none can.
unsigned getPackingWidth(mlir::scf::ForOp loop, const Target &target);

/// Tells whether the subgroup's threads can share `op`, and may gain by it.
bool canAggregate(ModifyOp op, const Target &target);

/// The uses of `buffer` and of its views that do more than ask for a size.
llvm::SmallVector<mlir::OpOperand *> getMemoryUses(mlir::Value buffer);

/// A kernel argument that is only updated, by deferrable ops of one kind.
struct Accumulator {
  enum class Addressing : uint8_t {
    /// Each op has one address for the whole launch.
    Fixed,
    /// Neighbouring threads, or rounds of a loop, reach adjacent cells.
    Contiguous,
    Scattered,
  };

  mlir::BlockArgument buffer;
  Kind kind;
  Addressing addressing;
  llvm::SmallVector<ModifyOp> ops;
};

/// What a kernel accumulates, given that its arguments do not overlap.
class KernelAccumulation {
public:
  KernelAccumulation(mlir::gpu::GPUFuncOp kernel, const Target &target);

  llvm::ArrayRef<Accumulator> getAccumulators() const { return accumulators; }
  /// Null if `op` belongs to none.
  const Accumulator *getAccumulator(ModifyOp op) const;
  /// Why `op` belongs to no accumulator.
  llvm::StringRef getObstacle(ModifyOp op) const;

  /// Tells whether workgroups can run one after another, in any order.
  bool canLoop() const { return kernelObstacle.empty(); }
  /// False if threads work together, through barriers, workgroup memory or
  /// subgroups, so that a workgroup must keep its shape.
  bool hasIndependentThreads() const { return independentThreads; }
  /// The workgroup memory that the kernel leaves free.
  uint64_t getFreeWorkgroupBytes() const { return freeWorkgroupBytes; }

private:
  void inspect(mlir::gpu::GPUFuncOp kernel);
  void classify(mlir::BlockArgument buffer);

  const Target &target;
  llvm::SmallVector<Accumulator> accumulators;
  llvm::DenseMap<mlir::Operation *, unsigned> accumulatorOf;
  llvm::DenseMap<mlir::Operation *, llvm::StringRef> obstacles;
  llvm::StringRef kernelObstacle;
  bool independentThreads = true;
  uint64_t freeWorkgroupBytes;
};

/// The bytes of workgroup memory that `kernel` declares, with their padding.
uint64_t getWorkgroupBytes(mlir::gpu::GPUFuncOp kernel);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_ANALYSIS_ACCUMULATION_H
