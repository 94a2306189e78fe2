//===- AccumulateInRegisters.cpp - One atomic for a whole loop ------------===//

#include "Analysis/LoopUpdates.h"
#include "Transforms/Combine.h"
#include "Transforms/Contention/Partial.h"
#include "Transforms/PassDetail.h"
#include "gpuatomic/Transforms/Passes.h"

namespace gpuatomic {
#define GEN_PASS_DEF_ACCUMULATEINREGISTERSPASS
#include "gpuatomic/Transforms/Passes.h.inc"
} // namespace gpuatomic

using namespace mlir;
using namespace gpuatomic;

/// Replaces `ops`, which update one cell in `loop`, by one update after it.
static void moveToRegister(scf::ForOp loop, ArrayRef<ModifyOp> ops) {
  ModifyOp first = ops.front();
  Cell cell = Cell::of(first);
  for (ModifyOp op : ops) {
    turnSubtractionIntoAdd(op);
    cell.scope = std::max(cell.scope, op.getScope());
  }
  Partial partial(first);
  OpBuilder builder(loop);
  Emitter emit(builder, first.getLoc());
  Value sum = createRegister(emit, partial.getType());
  emit.create<memref::StoreOp>(partial.getIdentity(emit), sum);

  builder.setInsertionPointAfter(loop);
  partial.flush(
      emit, emit.create<memref::LoadOp>(sum),
      [&] { return recompute(emit, cell, loop); }, /*isSpread=*/false);

  for (ModifyOp op : ops) {
    builder.setInsertionPoint(op);
    Value operand = partial.widen(emit, op.getValue());
    emit.create<memref::StoreOp>(
        partial.combine(emit, emit.create<memref::LoadOp>(sum), operand), sum);
    op.erase();
  }
}

namespace {
struct AccumulateInRegisters
    : TargetPass<gpuatomic::impl::AccumulateInRegistersPassBase<
          AccumulateInRegisters>> {
  using TargetPass::TargetPass;

  LogicalResult run(const TargetLookup &targets) override {
    LoopAccumulation analysis;
    // The ops of a group have the same loop, address, kind and permissions.
    using Key = SmallVector<const void *>;
    std::map<Key, size_t> groupOf;
    SmallVector<std::pair<scf::ForOp, SmallVector<ModifyOp>>> groups;
    LogicalResult result =
        forEach<ModifyOp>(targets, [&](ModifyOp op, const Target &target) {
          scf::ForOp loop = analysis.findLoop(op, target);
          if (!loop)
            return success();
          Key key = {loop, op.getKindAttr().getAsOpaquePointer(),
                     op.getFastmathAttr().getAsOpaquePointer(),
                     op.getSubnormalsAttr().getAsOpaquePointer()};
          for (Value part : op->getOperands().drop_front())
            key.push_back(part.getAsOpaquePointer());
          auto [entry, isNew] = groupOf.try_emplace(key, groups.size());
          if (isNew)
            groups.push_back({loop, {}});
          groups[entry->second].second.push_back(op);
          ++numAccumulated;
          return success();
        });
    for (const auto &[loop, ops] : groups)
      moveToRegister(loop, ops);
    return result;
  }
};
} // namespace
