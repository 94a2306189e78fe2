//===- Sweeps.cpp - A large output, a part at a time ----------------------===//
//
// An update of a cell that is not in the device's cache costs a read and a
// write of memory. Reading the input several times costs less, if each sweep
// keeps to cells that fit in the cache.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Contention/Sweeps.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace gpuatomic;

/// The threads of the sample.
constexpr int64_t minSamples = 128, maxSamples = 256;
/// Cells are scattered evenly if at most one sample in so many comes back to a
/// sector. If more do, a table serves them better.
constexpr int64_t samplesPerRepeat = 32, logSectorBytes = 5;

/// Replaces each copy of a site that `build` makes by what `replace` builds,
/// given its cell's address.
static void
replaceSites(Emitter &emit, Value condition, function_ref<void()> build,
             function_ref<void(ModifyOp, unsigned, Value)> replace) {
  emit.ifThen(condition, build);
  OpBuilder::InsertionGuard guard(emit.builder);
  for (auto [op, site] :
       findTaggedSites(&*std::prev(emit.builder.getInsertionPoint()))) {
    untagSite(op);
    emit.builder.setInsertionPoint(op);
    replace(op, site, emit.create<AddressOp>(op.getBase(), op.getIndices()));
    op.erase();
  }
}

namespace {
/// Counts the different numbers that a workgroup's threads enter.
class NumberSet {
public:
  NumberSet(Emitter &emit, const Workgroup &workgroup, unsigned logBits)
      : emit(emit), size(1 << (logBits - 5)),
        zero(emit.constant(emit.getInt(32), 0)),
        words(workgroup.declare(emit, zero.getType(), size + 1)) {
    workgroup.forEach(emit, size + 1,
                      [&](Value slot) { writeSlot(emit, words, slot, zero); });
  }

  void insert(Value number) {
    Value bit = emit.shl(1, emit.bitAnd(number, 31));
    Value old =
        update(Kind::OrI, bit, emit.bitAnd(emit.shr(number, 5), size - 1));
    emit.ifThen(emit.eq(emit.bitAnd(old, bit), 0), [&] {
      update(Kind::AddI, emit.add(zero, 1), emit.add(zero, size));
    });
  }
  Value count() { return readSlot(emit, words, emit.add(zero, size)); }

private:
  Value update(Kind kind, Value value, Value slot) {
    auto op = emit.create<ModifyOp>(kind, value, getSlot(emit, words, slot));
    markFinal(op);
    return op;
  }

  Emitter &emit;
  unsigned size;
  Value zero, words;
};
} // namespace

static Value getPage(Emitter &emit, Value address, unsigned logBytes) {
  return emit.resize(emit.shr(address, logBytes), emit.getInt(32));
}

/// Gives the number of parts: a power of two, or 0 if sweeps would not pay.
static Value sample(Emitter &emit, GridLoop &grid, const Workgroup &workgroup,
                    const SweepPlan &plan) {
  NumberSet sectors(emit, workgroup, SweepPlan::logSectorBits);
  NumberSet pages(emit, workgroup, SweepPlan::logPageBits);
  emit.create<gpu::BarrierOp>();
  replaceSites(
      emit, emit.lt(workgroup.thread, maxSamples), [&] { grid.runSample(); },
      [&](ModifyOp, unsigned site, Value address) {
        if (site != 0)
          return;
        pages.insert(getPage(emit, address, plan.logPageBytes));
        sectors.insert(hashWord(emit, getPage(emit, address, logSectorBytes),
                                SweepPlan::logSectorBits));
      });
  emit.create<gpu::BarrierOp>();

  Value samples = emit.min(workgroup.size, maxSamples), count = pages.count();
  Value repeats = emit.sub(samples, sectors.count());
  Value pays = emit.bitAnd(
      emit.le(emit.mul(repeats, samplesPerRepeat), samples),
      emit.le(emit.sub(count, plan.minPages), plan.maxPages - plan.minPages));
  // The power of two that is nearest.
  Value parts = emit.div(emit.mul(count, 3), 2 * plan.pagesPerPart);
  parts = emit.shl(1, emit.highestBit(emit.bitOr(parts, 1)));
  return emit.select(pays, emit.min(parts, plan.maxParts), 0);
}

void gpuatomic::trySweeps(Emitter &emit, GridLoop &grid,
                          const Workgroup &workgroup, const SweepPlan &plan,
                          function_ref<void()> otherwise) {
  Register chosen(emit, emit.constant(emit.getInt(32), 0));
  emit.ifThen(emit.bitAnd(grid.canSweep(plan.minThreads),
                          emit.le(minSamples, workgroup.size)),
              [&] { chosen.set(emit, sample(emit, grid, workgroup, plan)); });
  Value parts = chosen.get(emit);
  auto sweep = [&](Value part) {
    replaceSites(
        emit, emit.boolean(true), [&] { grid.sweep(plan.workers); },
        [&](ModifyOp op, unsigned, Value address) {
          Value page = getPage(emit, address, plan.logPageBytes);
          emit.ifThen(emit.eq(emit.bitAnd(page, emit.sub(parts, 1)), part),
                      [&] { markFinal(emit.builder.clone(*op)); });
        });
  };
  emit.ifThen(
      emit.ne(parts, 0), [&] { emit.forEach(int64_t(0), parts, 1, sweep); },
      otherwise);
}
