//===- Subgroup.cpp - The lanes that are here together --------------------===//

#include "Transforms/Contention/Subgroup.h"

#include "Target/Backend.h"

using namespace mlir;
using namespace gpuatomic;

using Values = Emitter::Values;

static Value getLanes(Emitter &emit, const Target &target, bool isWhole) {
  unsigned size = getBackend(target).fixedSubgroupSize;
  return isWhole && size != 0
             ? emit.constant(getMaskType(emit, target),
                             llvm::maskTrailingOnes<uint64_t>(size))
             : getActiveLanes(emit, target);
}

Subgroup::Subgroup(Emitter &emit, const Target &target, bool isWhole)
    : emit(emit), target(target), lanes(getLanes(emit, target, isWhole)),
      lane(getLane(emit)), self(getLaneBit(emit, lane, lanes.getType())),
      below(emit.sub(self, 1)) {}

Value Subgroup::ballot(Value condition) const {
  return emit.create<BallotOp>(condition, lanes);
}

Value Subgroup::differs(ValueRange key, Value from) const {
  Value any = emit.boolean(false);
  for (Value part : key)
    any = emit.bitOr(any, emit.ne(part, shuffle(part, from)));
  return any;
}

Value Subgroup::getNeighbour() const {
  Value previous = emit.highestBit(emit.bitAnd(lanes, below));
  return emit.select(emit.ltSigned(previous, 0), lane, previous);
}

unsigned Subgroup::getFewestLanes() const {
  return std::max(getBackend(target).fixedSubgroupSize, 4U);
}

Value Subgroup::isWhole() const {
  if (getBackend(target).fixedSubgroupSize != 0)
    return emit.eq(lanes, getLanes(emit, target, /*isWhole=*/true));
  auto isMask = [&](Value bits) {
    return emit.eq(emit.bitAnd(bits, emit.add(bits, 1)), 0);
  };
  Value count = emit.countBits(lanes);
  return emit.bitAnd(emit.bitAnd(isMask(lanes), isMask(emit.sub(count, 1))),
                     emit.le(getFewestLanes(), count));
}

Value Subgroup::findHeads(Value differ) const {
  return ballot(emit.bitOr(differ, emit.eq(emit.bitAnd(lanes, below), 0)));
}

Value Subgroup::getRun(Value heads) const {
  Value upToSelf = emit.bitOr(below, self);
  Value head = emit.highestBit(emit.bitAnd(heads, upToSelf));
  Value fromHead = emit.shl(-1, emit.resize(head, lanes.getType()));
  Value later = emit.bitAnd(heads, emit.bitNot(upToSelf));
  Value beforeNext = emit.bitAnd(emit.sub(later, 1), emit.bitNot(later));
  return emit.bitAnd(lanes, emit.bitAnd(fromHead, beforeNext));
}

/// Each round doubles the peers that a value covers.
Values Subgroup::scan(const Partial &partial, Values values,
                      Value previous) const {
  auto isLinked = [&](Value link) { return emit.ltSigned(-1, link); };
  values.push_back(previous);
  values = emit.whileDo(
      values,
      [&](ValueRange state) {
        return emit.ne(ballot(isLinked(state.back())), 0);
      },
      [&](Values &state) {
        Value linked = isLinked(state.back());
        Value from = emit.select(linked, state.back(), lane);
        for (Value &total : llvm::drop_end(state)) {
          Value joined = partial.combine(emit, shuffle(total, from), total);
          total = emit.select(linked, joined, total);
        }
        state.back() = shuffle(state.back(), from);
      });
  values.pop_back();
  return values;
}

Value Subgroup::scanAdjacent(const Partial &partial, Value value,
                             Value count) const {
  for (unsigned step = 1; step < target.subgroup.maxSize; step *= 2) {
    Value reaches = emit.le(step, count);
    Value from = emit.select(reaches, emit.sub(lane, step), lane);
    Value joined = partial.combine(emit, shuffle(value, from), value);
    value = emit.select(reaches, joined, value);
  }
  return value;
}
