//===- Cache.cpp - The cells that come first, by their keys ---------------===//

#include "Transforms/Contention/Cache.h"

#include "Transforms/Contention/Subgroups.h"

using namespace mlir;
using namespace gpuatomic;

using Values = Emitter::Values;

constexpr int64_t emptyKey = -1;
/// The cache pays if one lane in so many finds its key there.
constexpr int64_t lanesPerHit = 8;
/// The atomics of neighbours whose cells are at most so far apart coalesce.
constexpr int64_t nearCells = 8;
/// A thread samples each site once, and so many more updates.
constexpr int64_t extraSamples = 2;
/// The verdict on a cache that pays.
constexpr int64_t keep = -1;

Cache::Cache(Emitter &emit, const Workgroup &workgroup, const Partial &partial,
             const CellNumbers &numbers, const TablePlan &plan)
    : workgroup(workgroup), partial(partial), numbers(numbers), plan(plan),
      slots(emit, workgroup, partial, plan.cacheSlots, plan.addsInHalves),
      keyType(emit.getInt(numbers.hasBase() ? 32 : 64)),
      keys(workgroup.declare(emit, keyType, plan.cacheSlots)) {
  workgroup.forEach(emit, plan.cacheSlots, [&](Value slot) {
    slots.clear(emit, slot);
    writeSlot(emit, keys, slot, emit.constant(keyType, emptyKey));
  });
  if (plan.adapts)
    verdict.emplace(
        emit, emit.constant(emit.getInt(32), plan.sites.size() + extraSamples));
}

Value Cache::findSlot(Emitter &emit, Value key) const {
  key = emit.resize(key, emit.getInt(32));
  // Multiplying by 2^32 over the golden ratio spreads any run of keys evenly.
  Value hash = emit.shr(emit.mul(key, 0x9e3779b1), 16);
  return emit.shr(emit.mul(hash, plan.cacheSlots), 16);
}

Values Cache::claim(Emitter &emit, Value key, Value slot) const {
  Cell cell = getSlot(emit, keys, slot);
  Value seen = emit.create<LoadOp>(keyType, cell);
  Value empty = emit.constant(keyType, emptyKey);
  return emit.ifElse(
      emit.eq(seen, empty),
      [&] {
        auto swap = emit.create<CompareExchangeOp>(empty, key, cell);
        Value hits = emit.eq(swap.getOld(), key);
        return Values{emit.bitOr(swap.getSucceeded(), hits), hits};
      },
      [&] { return Values(2, emit.eq(seen, key)); });
}

/// Global memory takes the atomics of a row of cells together, which is faster
/// than a cache.
static Value areCoalesced(Emitter &emit, Value key, Value lanes) {
  key = emit.resize(key, emit.getInt(32));
  Value distance = emit.sub(
      key, emit.create<ShuffleOp>(key, getNeighbour(emit, lanes), lanes));
  Value isNear =
      emit.bitAnd(emit.ne(distance, 0),
                  emit.le(emit.add(distance, nearCells), 2 * nearCells));
  Value count = emit.countBits(emit.create<BallotOp>(isNear, lanes));
  return emit.le(emit.max(emit.countBits(lanes), nearCells),
                 emit.mul(count, 3));
}

void Cache::judge(Emitter &emit, Value key, Value hits) const {
  Value samples = verdict->get(emit);
  emit.ifThen(emit.ne(samples, keep), [&] {
    Value lanes = getActiveLanes(emit, workgroup.target);
    Value count = emit.countBits(emit.create<BallotOp>(hits, lanes));
    Value pays = emit.le(emit.countBits(lanes), emit.mul(count, lanesPerHit));
    Value next = emit.select(pays, keep, emit.sub(samples, 1));
    verdict->set(emit,
                 emit.select(areCoalesced(emit, key, lanes), int64_t(0), next));
  });
}

Value Cache::tryUpdate(Emitter &emit, Value number, Value operand) const {
  Value key = emit.resize(number, keyType);
  auto ask = [&] {
    Value slot = findSlot(emit, key);
    Values found = claim(emit, key, slot);
    if (verdict)
      judge(emit, key, found[1]);
    emit.ifThen(found[0], [&] { slots.update(emit, slot, operand); });
    return Values{found[0]};
  };
  if (plan.keysFit)
    return ask()[0];
  Value asks =
      emit.lt(number, numbers.hasBase() ? int64_t(UINT32_MAX) : emptyKey);
  if (verdict)
    asks = emit.bitAnd(asks, emit.ne(verdict->get(emit), 0));
  return emit.ifElse(asks, ask, [&] { return Values{emit.boolean(false)}; })[0];
}

void Cache::flush(Emitter &emit) const {
  workgroup.forEach(emit, plan.cacheSlots, [&](Value slot) {
    markFinal(partial.flush(emit, slots.read(emit, slot), [&] {
      return numbers.getCell(emit, readSlot(emit, keys, slot));
    }));
  });
}
