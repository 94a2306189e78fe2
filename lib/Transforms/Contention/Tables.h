//===- Tables.h - Workgroup memory in front of a buffer ---------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_CONTENTION_TABLES_H
#define GPUATOMIC_LIB_TRANSFORMS_CONTENTION_TABLES_H

#include "Transforms/Contention/Partial.h"
#include "Transforms/Contention/VariantPlan.h"

namespace gpuatomic {

/// What a table is built in.
struct TableSite {
  mlir::gpu::GPUFuncOp kernel;
  /// The op that holds the user's code.
  mlir::Operation *body;
  /// A thread's number in its workgroup, and how many there are, as i32.
  mlir::Value thread, threadCount;
  const Target &target;
};

/// Gathers a workgroup's updates of one buffer. The methods are called in their
/// order here, and barriers stand before and after the user's code.
class Table {
public:
  /// Declares the table, and fills it where the emitter is. `ops` are the
  /// buffer's updates, all of which add or have one other kind.
  static std::unique_ptr<Table> create(Emitter &emit, const TableSite &site,
                                       const TablePlan &plan,
                                       mlir::Value buffer,
                                       llvm::ArrayRef<ModifyOp> ops);
  virtual ~Table() = default;

  /// Runs at the end of each thread, before the barrier.
  virtual void finishThread(Emitter &emit) {}
  /// Brings what was gathered to the buffer.
  virtual void flush(Emitter &emit) = 0;
  /// Builds what replaces `op`, which is one of the copies of `ops[origin]`.
  virtual void redirect(Emitter &emit, ModifyOp op, unsigned origin) = 0;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_CONTENTION_TABLES_H
