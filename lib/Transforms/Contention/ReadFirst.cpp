//===- ReadFirst.cpp - Skips updates that change nothing ------------------===//

#include "Transforms/Contention/ReadFirst.h"

#include "Transforms/Combine.h"
#include "Transforms/Contention/Partial.h"

using namespace mlir;
using namespace gpuatomic;

void gpuatomic::readFirst(AccessOp op) {
  OpBuilder builder(op);
  Emitter emit(builder, op.getLoc());
  Value seen = emit.create<LoadOp>(op.getAccessType(),
                                   Cell::of(op).withOrder(Order::Relaxed));
  Value bits = emit.toBits(seen), writes;
  Emitter::Values skipped = {seen};
  if (auto modify = dyn_cast<ModifyOp>(*op)) {
    Value next = buildCombine(emit, modify.getKind(), seen, modify.getValue());
    writes = emit.ne(bits, emit.toBits(next));
  } else {
    writes =
        emit.eq(bits, emit.toBits(cast<CompareExchangeOp>(*op).getExpected()));
    skipped.push_back(emit.boolean(false));
  }
  markFinal(op);
  if (op->use_empty())
    emit.ifThen(writes, [&] { builder.clone(*op); });
  else
    op->replaceAllUsesWith(emit.ifElse(
        writes,
        [&] { return Emitter::Values(builder.clone(*op)->getResults()); },
        [&] { return skipped; }));
  op.erase();
}
