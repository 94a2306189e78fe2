//===- Window.h - The first cells of a buffer, in copies --------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_CONTENTION_WINDOW_H
#define GPUATOMIC_LIB_TRANSFORMS_CONTENTION_WINDOW_H

#include "Planner/Plan.h"
#include "Transforms/Contention/CellNumbers.h"
#include "Transforms/Contention/Slots.h"

namespace gpuatomic {

/// The copies of a cell are adjacent, so that the threads of a subgroup neither
/// collide nor share a bank.
class Window {
public:
  /// Declares and clears it.
  Window(Emitter &emit, const Workgroup &workgroup, const Partial &partial,
         const CellNumbers &numbers, const TablePlan &plan);

  /// `ordinal` is the place of the update's site among the table's.
  void update(Emitter &emit, mlir::Value number, mlir::Value operand,
              unsigned ordinal) const;
  /// Runs at the end of each thread, before the barrier.
  void finishThread(Emitter &emit) const;
  void flush(Emitter &emit) const;

private:
  /// Updates of one cell that a thread has not yet brought to the window.
  struct Run {
    Register number, total;
  };

  mlir::Value getOwnSlot(Emitter &emit, mlir::Value number) const;
  void flushHead(Emitter &emit) const;
  void endRun(Emitter &emit, const Run &run) const;

  const Workgroup &workgroup;
  const Partial &partial;
  const CellNumbers &numbers;
  const TablePlan &plan;
  Slots slots;
  /// These describe the head.
  mlir::Value cells, logCopies, ownCopy;
  llvm::SmallVector<Run> runs;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_CONTENTION_WINDOW_H
