//===- Combining.cpp - One atomic for an address's lanes ------------------===//
//
// A scan along a lane's peers leaves their total in the last one, which issues
// the atomic. Only ballots and shuffles among the active lanes are used, so
// gaps in the subgroup do no harm.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Contention/Combining.h"

#include "Analysis/Combining.h"
#include "Target/Backend.h"
#include "Transforms/Combine.h"
#include "Transforms/Contention/Pairs.h"
#include "Transforms/Contention/ReadFirst.h"
#include "Transforms/Contention/Subgroup.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace gpuatomic;

using Values = Emitter::Values;

namespace {
class Combiner {
public:
  Combiner(OpBuilder &builder, ModifyOp op, const Target &target)
      : emit(builder, op.getLoc()), op(op), target(target), partial(op),
        group(emit, target), operand(partial.getOperand(emit, op)) {}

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

  Value getKey();
  Place scanRuns(Value &pays);
  Place scanGroups();
  /// `areAdjacent` says that the subgroup is whole, and that no lane has a gap
  /// among its peers.
  Place scan(Value peers, Value areAdjacent);

  Emitter emit;
  ModifyOp op;
  const Target &target;
  Partial partial;
  Subgroup group;
  Value operand;
};
} // namespace

Value Combiner::getKey() {
  Value key =
      emit.toBits(emit.create<AddressOp>(op.getBase(), op.getIndices()));
  if (!getSpaces(AccessOp(op)).contains(Space::Private))
    return key;
  // Each thread's private memory may have the same addresses.
  Value isPrivate = emit.create<InSpaceOp>(Space::Private, op.getBase());
  return emit.select(isPrivate, emit.resize(group.lane, key.getType()), key);
}

Combiner::Place Combiner::scanRuns(Value &pays) {
  Type i32 = emit.getInt(32);
  Value key = getKey(), neighbour = group.getNeighbour();
  // Half of the key tells whether enough atomics would be saved. The
  // first lane agrees with itself.
  Value lowDiffers = group.differs(emit.resize(key, i32), neighbour);
  Value agreeing = emit.countBits(group.ballot(emit.bitNot(lowDiffers)));
  pays = emit.le(getTuning(target).minSavedLanes, emit.sub(agreeing, 1));
  Values place = emit.ifElse(
      pays,
      [&] {
        Value high = emit.resize(emit.shr(key, 32), i32);
        Value heads = group.findHeads(
            emit.bitOr(lowDiffers, group.differs(high, neighbour)));
        Place found = scan(group.getRun(heads), group.isWhole());
        return Values{found.total, found.previous, found.last};
      },
      [&] { return Values{operand, emit.constant(i32, -1), group.lane}; });
  return {place[0], place[1], place[2]};
}

Combiner::Place Combiner::scanGroups() {
  Value peers = findPeers(emit, getKey(), group.lanes, target);
  return scan(peers, emit.bitAnd(emit.eq(peers, group.lanes), group.isWhole()));
}

Combiner::Place Combiner::scan(Value peers, Value areAdjacent) {
  Value earlier = emit.bitAnd(peers, group.below);
  Value count = emit.countBits(earlier);
  Place place = {nullptr, emit.highestBit(earlier), emit.highestBit(peers)};
  if (op.getKind() == Kind::AddI && matchPattern(operand, m_Constant()))
    place.total =
        emit.mul(operand, emit.resize(emit.add(count, 1), operand.getType()));
  else
    place.total = emit.ifElse(
        areAdjacent,
        [&] {
          Subgroup whole(emit, target, /*isWhole=*/true);
          return Values{whole.scanAdjacent(partial, operand, count)};
        },
        [&] { return group.scan(partial, {operand}, place.previous); })[0];
  return place;
}

RunTotal Combiner::addUpRun() {
  Value pays;
  Place place = scanRuns(pays);
  return {partial.narrow(emit, place.total), emit.eq(group.lane, place.last),
          pays};
}

RunTotal gpuatomic::addUpRun(OpBuilder &builder, ModifyOp op,
                             const Target &target) {
  return Combiner(builder, op, target).addUpRun();
}

ModifyOp Combiner::run(Combining how) {
  Value pays;
  Place place = how == Combining::Runs  ? scanRuns(pays)
                : how == Combining::All ? scan(group.lanes, group.isWhole())
                                        : scanGroups();
  Value isLast = emit.eq(group.lane, place.last);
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
  old = group.shuffle(old, place.last);
  Value isFirst = emit.ltSigned(place.previous, 0);
  Value before = group.shuffle(
      place.total, emit.select(isFirst, group.lane, place.previous));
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

void gpuatomic::issueAlone(ModifyOp op, const SitePlan &plan,
                           const Target &target) {
  if (plan.pairsLanes)
    return pairLanes(op, target);
  op = combineInSubgroup(op, plan.combining, target);
  if (plan.readsFirst)
    readFirst(op);
}
