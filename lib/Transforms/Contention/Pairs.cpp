//===- Pairs.cpp - One atomic for the two halves of a word ----------------===//
//
// A GPU that adds a pair of 16-bit floats with one instruction adds a single
// one with a compare-exchange loop, in which the two halves of a word collide.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Contention/Pairs.h"

#include "Transforms/Combine.h"
#include "Transforms/Contention/Subgroup.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace gpuatomic;

void gpuatomic::pairLanes(ModifyOp op, const Target &target) {
  turnSubtractionIntoAdd(op);
  markFinal(op);
  OpBuilder builder(op);
  Emitter emit(builder, op.getLoc());
  Subgroup group(emit, target);
  Value address = emit.create<AddressOp>(op.getBase(), op.getIndices());
  Value isLow = emit.eq(emit.bitAnd(address, 2), 0);

  // The low half looks to the next lane, and the high half to the one before.
  // So two lanes either both find each other, or neither does.
  Value others =
      emit.select(isLow, emit.shr(group.lanes, 1), emit.shl(group.lanes, 1));
  Value partner = emit.select(
      emit.eq(emit.bitAnd(others, group.self), 0), group.lane,
      emit.select(isLow, emit.add(group.lane, 1), emit.sub(group.lane, 1)));
  Value isPaired =
      emit.eq(group.shuffle(address, partner), emit.bitXor(address, 2));
  Value halves[] = {op.getValue(), group.shuffle(op.getValue(), partner)};

  auto issueBoth = [&] {
    Cell word = Cell::of(op);
    word.aligned = true;
    Value vector = emit.create<vector::FromElementsOp>(
        VectorType::get(2, op.getType()), halves);
    markFinal(buildLike(emit, op, op.getKind(), vector, word));
  };
  emit.ifThen(
      isPaired, [&] { emit.ifThen(isLow, issueBoth); },
      [&] { builder.clone(*op); });
  op.erase();
}
