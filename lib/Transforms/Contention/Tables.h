//===- Tables.h - Workgroup memory in front of a buffer ---------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_CONTENTION_TABLES_H
#define GPUATOMIC_LIB_TRANSFORMS_CONTENTION_TABLES_H

#include "Transforms/Contention/Cache.h"
#include "Transforms/Contention/Window.h"

namespace gpuatomic {

/// Accumulates a workgroup's updates of one buffer. Barriers stand after the
/// constructor and before `flush`.
class Table {
public:
  /// Declares the table, and clears it where the emitter is. `models` are the
  /// plan's sites.
  Table(Emitter &emit, const Workgroup &workgroup, const TablePlan &plan,
        mlir::Value base, llvm::ArrayRef<ModifyOp> models);
  Table(const Table &) = delete;

  /// Replaces `op`, which is one of the copies of `models[ordinal]`.
  void take(ModifyOp op, unsigned ordinal) const;
  /// Runs at the end of each thread, before the barrier.
  void finishThread(Emitter &emit) const;
  /// Brings what was accumulated to the buffer.
  void flush(Emitter &emit) const;

private:
  void mergeRuns(ModifyOp op) const;
  ModifyOp tryWindow(ModifyOp op, unsigned ordinal, unsigned cells) const;
  void tryCache(ModifyOp op) const;

  const Workgroup &workgroup;
  const TablePlan &plan;
  Partial partial;
  CellNumbers numbers;
  std::optional<Window> window;
  std::optional<Cache> cache;
  /// For how many more updates the thread looks for runs without finding any.
  std::optional<Register> runCredit;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_CONTENTION_TABLES_H
