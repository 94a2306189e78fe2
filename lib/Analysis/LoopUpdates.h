//===- LoopUpdates.h - When a loop's atomics may merge ----------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_ANALYSIS_LOOPUPDATES_H
#define GPUATOMIC_LIB_ANALYSIS_LOOPUPDATES_H

#include "Analysis/Combining.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace gpuatomic {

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

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_ANALYSIS_LOOPUPDATES_H
