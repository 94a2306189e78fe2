//===- AggregateSubgroups.cpp - One atomic for the threads of an address --===//
//
// Each thread finds its peers: the active lanes that have its address. A scan
// along the peers leaves their total in the last one, which issues the atomic.
// Only ballots and shuffles among the active lanes are used, so gaps in the
// subgroup do no harm.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Combining.h"
#include "Analysis/Variation.h"
#include "Transforms/Combine.h"
#include "Transforms/Contention/Partial.h"
#include "Transforms/PassDetail.h"
#include "gpuatomic/Transforms/Passes.h"

namespace gpuatomic {
#define GEN_PASS_DEF_AGGREGATESUBGROUPSPASS
#include "gpuatomic/Transforms/Passes.h.inc"
} // namespace gpuatomic

using namespace mlir;
using namespace gpuatomic;

using Values = Emitter::Values;

namespace {
class Aggregator {
public:
  Aggregator(OpBuilder &builder, ModifyOp op, const Target &target)
      : emit(builder, op.getLoc()), op(op), target(target), partial(op),
        i32(emit.getInt(32)) {
    Type maskType = emit.getInt(target.subgroup.maxSize > 32 ? 64 : 32);
    lanes = emit.create<ActiveLanesOp>(maskType);
    lane = emit.resize(emit.create<gpu::LaneIdOp>(nullptr), i32);
    self = emit.shl(1, emit.resize(lane, maskType));
  }

  Value findPeers();
  Value getAllLanes() { return lanes; }
  /// Gives the old value, if the op's is used.
  Value aggregate(Value peers);

private:
  Value ballot(Value condition) {
    return emit.create<BallotOp>(condition, lanes);
  }
  Value shuffle(Value value, Value from);
  Value getKey();
  Value scan(Value value, Value previous);

  Emitter emit;
  ModifyOp op;
  const Target &target;
  Partial partial;
  Type i32;
  Value lanes, lane, self;
};
} // namespace

Value Aggregator::shuffle(Value value, Value from) {
  Value bits = emit.toBits(value);
  Value all = emit.constant(bits.getType(), 0);
  for (unsigned low = 0; low < getStorageBits(bits.getType()); low += 32) {
    Value word = emit.create<ShuffleOp>(emit.resize(emit.shr(bits, low), i32),
                                        from, lanes);
    all = emit.bitOr(all, emit.shl(emit.resize(word, bits.getType()), low));
  }
  return emit.fromBits(all, value.getType());
}

Value Aggregator::getKey() {
  Value key =
      emit.toBits(emit.create<AddressOp>(op.getBase(), op.getIndices()));
  if (!getSpaces(AccessOp(op)).contains(Space::Private))
    return key;
  // Each thread's private memory may have the same addresses.
  Value isPrivate = emit.create<InSpaceOp>(Space::Private, op.getBase());
  return emit.select(isPrivate, emit.resize(lane, key.getType()), key);
}

Value Aggregator::findPeers() {
  Value key = getKey();
  bool retries = chooseStrategy(Request::of(op), target).retries();
  if (retries && target.subgroup.match)
    return emit.create<MatchOp>(key, lanes);

  // Each round finds the peers of one of the lanes that are left.
  auto takeGroup = [&](Values &state) {
    Value &peers = state[0], &left = state[1];
    Value same = emit.eq(key, shuffle(key, emit.highestBit(left)));
    Value group = ballot(same);
    peers = emit.select(same, group, peers);
    left = emit.bitXor(left, group);
    return emit.ne(left, 0);
  };
  Values state = {self, lanes};
  // One round catches a subgroup that shares one address. More are worth their
  // cost only where a collision makes a loop go round again, as on no CPU.
  if (retries && !target.isCPU)
    return emit.doWhile(state, takeGroup)[0];
  takeGroup(state);
  return state[0];
}

/// The total of the peers up to this one, by pointer jumping: each round
/// doubles the peers that a value covers. `previous` is -1 for the first peer.
Value Aggregator::scan(Value value, Value previous) {
  auto hasPrevious = [&](Value link) { return emit.ltSigned(-1, link); };
  return emit.whileDo(
      {value, previous},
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

Value Aggregator::aggregate(Value peers) {
  Value previous = emit.highestBit(emit.bitAnd(peers, emit.sub(self, 1)));
  Value total = scan(partial.widen(emit, op.getValue()), previous);
  Value last = emit.highestBit(peers), isLast = emit.eq(lane, last);
  auto issue = [&]() -> Values {
    ModifyOp shared =
        partial.apply(emit, partial.narrow(emit, total), Cell::of(op));
    shared.setFastmath(op.getFastmath());
    shared->setAttr(spreadAttrName, emit.builder.getUnitAttr());
    return {shared};
  };
  if (op.use_empty()) {
    emit.ifThen(isLast, issue);
    return nullptr;
  }

  Value old =
      emit.ifElse(isLast, issue, [&] { return Values{op.getValue()}; })[0];
  old = shuffle(old, last);
  Value isFirst = emit.ltSigned(previous, 0);
  Value before = shuffle(total, emit.select(isFirst, lane, previous));
  Value later = partial.combine(emit, old, partial.narrow(emit, before));
  return emit.select(isFirst, old, later);
}

namespace {
struct AggregateSubgroups
    : TargetPass<
          gpuatomic::impl::AggregateSubgroupsPassBase<AggregateSubgroups>> {
  using TargetPass::TargetPass;

  LogicalResult run(const TargetLookup &targets) override {
    Fences fences(getOperation());
    return forEach<ModifyOp>(targets, [&](ModifyOp op, const Target &target) {
      if (!canAggregate(op, target, fences))
        return success();
      turnSubtractionIntoAdd(op);
      OpBuilder builder(op);
      Aggregator aggregator(builder, op, target);
      Value peers = Invariance::acrossWorkgroup().holdsForAddress(op)
                        ? aggregator.getAllLanes()
                        : aggregator.findPeers();
      if (Value old = aggregator.aggregate(peers))
        op.getResult().replaceAllUsesWith(old);
      op.erase();
      ++numAggregated;
      return success();
    });
  }
};
} // namespace
