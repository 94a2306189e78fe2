//===- Subgroups.cpp - One atomic for an address's lanes ------------------===//
//
// Each thread finds its peers: active lanes that have its address. A scan along
// the peers leaves their total in the last one, which issues the atomic. Only
// ballots and shuffles among the active lanes are used, so gaps in the subgroup
// do no harm.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Contention/Subgroups.h"

#include "Analysis/Combining.h"
#include "Target/Backend.h"
#include "Transforms/Combine.h"
#include "Transforms/Contention/Partial.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace gpuatomic;

using Values = Emitter::Values;

Value gpuatomic::getNeighbour(Emitter &emit, Value lanes) {
  Value lane = getLane(emit);
  Value below = emit.sub(emit.shl(1, emit.resize(lane, lanes.getType())), 1);
  Value previous = emit.highestBit(emit.bitAnd(lanes, below));
  return emit.select(emit.ltSigned(previous, 0), lane, previous);
}

namespace {
class Combiner {
public:
  Combiner(OpBuilder &builder, ModifyOp op, const Target &target)
      : emit(builder, op.getLoc()), op(op), target(target), partial(op),
        i32(emit.getInt(32)), lanes(getActiveLanes(emit, target)),
        lane(getLane(emit)), self(getLaneBit(emit, lane, lanes.getType())),
        below(emit.sub(self, 1)), operand(partial.getOperand(emit, op)) {}

  ModifyOp run(Combining how);
  RunTotal addUpRun();

private:
  /// A lane's place among its peers.
  struct Place {
    /// The total of the peers up to this one.
    Value total;
    /// The peer before it, or -1, and the last peer.
    Value previous, last;
  };

  Value ballot(Value condition) {
    return emit.create<BallotOp>(condition, lanes);
  }
  Value shuffle(Value value, Value from) {
    return buildShuffle(emit, value, from, lanes);
  }
  Value getKey();
  Value findRun(Value key, Value neighbour);
  Place scanRuns(Value &pays);
  Place scan(Value peers);
  Value jumpPointers(Value previous);
  Value exchangePairs();

  Emitter emit;
  ModifyOp op;
  const Target &target;
  Partial partial;
  Type i32;
  Value lanes, lane, self, below, operand;
};
} // namespace

Value Combiner::getKey() {
  Value key =
      emit.toBits(emit.create<AddressOp>(op.getBase(), op.getIndices()));
  if (!getSpaces(AccessOp(op)).contains(Space::Private))
    return key;
  // Each thread's private memory may have the same addresses.
  Value isPrivate = emit.create<InSpaceOp>(Space::Private, op.getBase());
  return emit.select(isPrivate, emit.resize(lane, key.getType()), key);
}

/// The lanes from the head of this one's run up to the next head.
Value Combiner::findRun(Value key, Value neighbour) {
  Value isHead = emit.bitOr(emit.ne(key, shuffle(key, neighbour)),
                            emit.eq(neighbour, lane));
  Value heads = ballot(isHead), upToSelf = emit.bitOr(below, self);
  Value head = emit.highestBit(emit.bitAnd(heads, upToSelf));
  Value fromHead = emit.shl(-1, emit.resize(head, lanes.getType()));
  Value later = emit.bitAnd(heads, emit.bitNot(upToSelf));
  Value beforeNext = emit.bitAnd(emit.sub(later, 1), emit.bitNot(later));
  return emit.bitAnd(lanes, emit.bitAnd(fromHead, beforeNext));
}

Combiner::Place Combiner::scanRuns(Value &pays) {
  Value key = getKey(), neighbour = getNeighbour(emit, lanes);
  // Half of the key tells whether enough atomics would be saved. The
  // first lane agrees with itself.
  Value low = emit.resize(key, i32);
  Value agreeing =
      emit.countBits(ballot(emit.eq(low, shuffle(low, neighbour))));
  Value saved = emit.sub(agreeing, 1);
  pays = emit.le(getTuning(target).minSavedLanes, saved);
  Values place = emit.ifElse(
      pays,
      [&] {
        Place found = scan(findRun(key, neighbour));
        return Values{found.total, found.previous, found.last};
      },
      [&] { return Values{operand, emit.constant(i32, -1), lane}; });
  return {place[0], place[1], place[2]};
}

/// Each round doubles the peers that a value covers.
Value Combiner::jumpPointers(Value previous) {
  auto hasPrevious = [&](Value link) { return emit.ltSigned(-1, link); };
  return emit.whileDo(
      {operand, previous},
      [&](ValueRange state) {
        return emit.ne(ballot(hasPrevious(state[1])), 0);
      },
      [&](Values &state) {
        Value linked = hasPrevious(state[1]);
        Value from = emit.select(linked, state[1], lane);
        Value joined = partial.combine(emit, shuffle(state[0], from), state[0]);
        state = {emit.select(linked, joined, state[0]),
                 shuffle(state[1], from)};
      })[0];
}

/// The total of a whole subgroup, in each of its lanes.
Value Combiner::exchangePairs() {
  Value total = operand;
  for (unsigned bit = 1; bit < lanes.getType().getIntOrFloatBitWidth();
       bit *= 2)
    total =
        partial.combine(emit, total, shuffle(total, emit.bitXor(lane, bit)));
  return total;
}

Combiner::Place Combiner::scan(Value peers) {
  Value earlier = emit.bitAnd(peers, below);
  Place place = {nullptr, emit.highestBit(earlier), emit.highestBit(peers)};
  if (op.getKind() == Kind::AddI && matchPattern(operand, m_Constant())) {
    Value count = emit.add(emit.countBits(earlier), 1);
    place.total = emit.mul(operand, emit.resize(count, operand.getType()));
  } else if (op.use_empty() && target.subgroup.maxSize ==
                                   lanes.getType().getIntOrFloatBitWidth()) {
    place.total = emit.ifElse(
        emit.eq(peers, -1), [&] { return Values{exchangePairs()}; },
        [&] { return Values{jumpPointers(place.previous)}; })[0];
  } else {
    place.total = jumpPointers(place.previous);
  }
  return place;
}

RunTotal Combiner::addUpRun() {
  Value pays;
  Place place = scanRuns(pays);
  return {partial.narrow(emit, place.total), emit.eq(lane, place.last), pays};
}

RunTotal gpuatomic::addUpRun(OpBuilder &builder, ModifyOp op,
                             const Target &target) {
  return Combiner(builder, op, target).addUpRun();
}

ModifyOp Combiner::run(Combining how) {
  Value pays;
  Place place = how == Combining::Runs
                    ? scanRuns(pays)
                    : scan(how == Combining::All
                               ? lanes
                               : findPeers(emit, getKey(), lanes, target));
  Value isLast = emit.eq(lane, place.last);
  ModifyOp shared;
  auto issue = [&]() -> Values {
    shared =
        partial.apply(emit, partial.narrow(emit, place.total), Cell::of(op));
    shared.setFastmath(op.getFastmath());
    markFinal(shared);
    return {shared};
  };
  if (op.use_empty()) {
    emit.ifThen(isLast, issue);
    return shared;
  }

  Value old =
      emit.ifElse(isLast, issue, [&] { return Values{op.getValue()}; })[0];
  old = shuffle(old, place.last);
  Value isFirst = emit.ltSigned(place.previous, 0);
  Value before =
      shuffle(place.total, emit.select(isFirst, lane, place.previous));
  Value later = partial.combine(emit, old, partial.narrow(emit, before));
  op.getResult().replaceAllUsesWith(emit.select(isFirst, old, later));
  return shared;
}

ModifyOp gpuatomic::combineInSubgroup(ModifyOp op, Combining how,
                                      const Target &target) {
  if (how == Combining::None)
    return op;
  turnSubtractionIntoAdd(op);
  OpBuilder builder(op);
  ModifyOp shared = Combiner(builder, op, target).run(how);
  op.erase();
  return shared;
}
