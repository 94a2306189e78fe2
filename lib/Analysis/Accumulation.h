//===- Accumulation.h - Buffers that are only accumulated into --*- C++ -*-===//

#ifndef GPUATOMIC_LIB_ANALYSIS_ACCUMULATION_H
#define GPUATOMIC_LIB_ANALYSIS_ACCUMULATION_H

#include "Analysis/Combining.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace gpuatomic {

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

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_ANALYSIS_ACCUMULATION_H
