//===- Cache.cpp - The cells that come first, by their keys ---------------===//

#include "Transforms/Contention/Cache.h"

#include "Transforms/Contention/Subgroup.h"

using namespace mlir;
using namespace gpuatomic;

using Values = Emitter::Values;

/// A slot is free while its key is negative. The rest of that key then names a
/// candidate, which takes the slot if it is also the next to come.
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
      slots(emit, workgroup, partial, plan.cacheSlots * plan.cacheCopies,
            plan.addsInHalves),
      keyType(emit.getInt(numbers.hasBase() ? 32 : 64)),
      keys(workgroup.declare(emit, keyType, plan.cacheSlots)) {
  workgroup.forEach(emit, plan.cacheSlots, [&](Value slot) {
    for (unsigned copy = 0; copy < plan.cacheCopies; ++copy)
      slots.clear(emit, getCopy(emit, slot, copy));
    writeSlot(emit, keys, slot, emit.constant(keyType, emptyKey));
  });
  if (plan.adapts)
    verdict.emplace(
        emit, emit.constant(emit.getInt(32), plan.sites.size() + extraSamples));
}

Value Cache::findSlot(Emitter &emit, Value key) const {
  Value hash = hashWord(emit, emit.resize(key, emit.getInt(32)), 16);
  return emit.shr(emit.mul(hash, plan.cacheSlots), 16);
}

Value Cache::getCopy(Emitter &emit, Value slot, Emitter::Operand copy) const {
  return emit.add(emit.mul(slot, plan.cacheCopies), copy);
}

Values Cache::claim(Emitter &emit, Value key, Value slot) const {
  Cell cell = getSlot(emit, keys, slot);
  Value seen = emit.create<LoadOp>(keyType, cell);
  Value candidate =
      emit.bitOr(key, llvm::minIntN(keyType.getIntOrFloatBitWidth()));
  auto isSeen = [&](Value held) {
    return emit.bitOr(emit.eq(held, key), emit.eq(held, candidate));
  };
  return emit.ifElse(
      emit.ltSigned(seen, 0),
      [&] {
        Value next = plan.admitsRepeats
                         ? emit.select(emit.eq(seen, candidate), key, candidate)
                         : key;
        auto swap = emit.create<CompareExchangeOp>(seen, next, cell);
        Value held = emit.select(swap.getSucceeded(), next, swap.getOld());
        return Values{emit.eq(held, key), isSeen(swap.getOld())};
      },
      [&] { return Values(2, emit.eq(seen, key)); });
}

/// Global memory takes the atomics of a row of cells together, which is faster
/// than a cache.
static Value areCoalesced(const Subgroup &group, Value key) {
  Emitter &emit = group.emit;
  key = emit.resize(key, emit.getInt(32));
  Value distance = emit.sub(key, group.shuffle(key, group.getNeighbour()));
  Value isNear =
      emit.bitAnd(emit.ne(distance, 0),
                  emit.le(emit.add(distance, nearCells), 2 * nearCells));
  return emit.le(emit.max(emit.countBits(group.lanes), nearCells),
                 emit.mul(emit.countBits(group.ballot(isNear)), 3));
}

void Cache::judge(Emitter &emit, Value key, Value hits) const {
  Value samples = verdict->get(emit);
  emit.ifThen(emit.ne(samples, keep), [&] {
    Subgroup group(emit, workgroup.target);
    Value count = emit.countBits(group.ballot(hits));
    Value pays =
        emit.le(emit.countBits(group.lanes), emit.mul(count, lanesPerHit));
    Value next = emit.select(pays, keep, emit.sub(samples, 1));
    verdict->set(emit, emit.select(areCoalesced(group, key), int64_t(0), next));
  });
}

Value Cache::tryUpdate(Emitter &emit, Value number, Value operand) const {
  Value key = emit.resize(number, keyType);
  auto ask = [&] {
    Value slot = findSlot(emit, key);
    Values found = claim(emit, key, slot);
    if (verdict)
      judge(emit, key, found[1]);
    emit.ifThen(found[0], [&] {
      Value copy = emit.bitAnd(workgroup.thread, plan.cacheCopies - 1);
      slots.update(emit, getCopy(emit, slot, copy), operand);
    });
    return Values{found[0]};
  };
  if (plan.keysFit)
    return ask()[0];
  Value asks = emit.lt(number, llvm::maxIntN(keyType.getIntOrFloatBitWidth()));
  if (verdict)
    asks = emit.bitAnd(asks, emit.ne(verdict->get(emit), 0));
  return emit.ifElse(asks, ask, [&] { return Values{emit.boolean(false)}; })[0];
}

void Cache::flush(Emitter &emit) const {
  workgroup.forEach(emit, plan.cacheSlots, [&](Value slot) {
    Value total = slots.read(emit, getCopy(emit, slot, int64_t(0)));
    for (unsigned copy = 1; copy < plan.cacheCopies; ++copy)
      total = partial.combine(emit, total,
                              slots.read(emit, getCopy(emit, slot, copy)));
    markFinal(partial.flush(emit, total, [&] {
      return numbers.getCell(emit, readSlot(emit, keys, slot));
    }));
  });
}
