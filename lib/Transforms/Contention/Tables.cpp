//===- Tables.cpp - Workgroup memory in front of a buffer -----------------===//

#include "Transforms/Contention/Tables.h"

#include "Transforms/Combine.h"
#include "Transforms/Contention/Combining.h"

using namespace mlir;
using namespace gpuatomic;

Table::Table(Emitter &emit, const Workgroup &workgroup, const TablePlan &plan,
             Value base, ArrayRef<ModifyOp> models)
    : workgroup(workgroup), plan(plan), partial(models),
      numbers(emit, base, models.front()) {
  if (plan.hasWindow())
    window.emplace(emit, workgroup, partial, numbers, plan);
  if (plan.cacheSlots != 0)
    cache.emplace(emit, workgroup, partial, numbers, plan);
  if (plan.mergesRuns)
    runCredit.emplace(emit,
                      emit.constant(emit.getInt(32), plan.sites.size() + 1));
}

static void moveHere(Emitter &emit, Operation *op) {
  op->moveBefore(emit.builder.getBlock(), emit.builder.getInsertionPoint());
}

/// Leaves `op` to the last lane of each run, for as long as there are runs.
void Table::mergeRuns(ModifyOp op) const {
  turnSubtractionIntoAdd(op);
  OpBuilder builder(op);
  Emitter emit(builder, op.getLoc());
  Value credit = runCredit->get(emit);
  Emitter::Values merged = emit.ifElse(
      emit.ne(credit, 0),
      [&]() -> Emitter::Values {
        RunTotal run = addUpRun(builder, op, workgroup.target);
        runCredit->set(emit, emit.select(run.pays, plan.sites.size() + 1,
                                         emit.sub(credit, 1)));
        return {run.total, run.isLast};
      },
      [&]() -> Emitter::Values { return {op.getValue(), emit.boolean(true)}; });
  op.getValueMutable().assign(merged[0]);
  emit.ifThen(merged[1], [&] { moveHere(emit, op); });
}

/// Gives the copy of `op` that is left for the cells from `cells` on.
ModifyOp Table::tryWindow(ModifyOp op, unsigned ordinal, unsigned cells) const {
  OpBuilder builder(op);
  Emitter emit(builder, op.getLoc());
  Value number = numbers.getNumber(emit, op);
  auto update = [&] {
    window->update(emit, number, partial.getOperand(emit, op), ordinal);
    return Emitter::Values();
  };
  ModifyOp miss;
  if (plan.holdsWholeBuffer)
    update();
  else
    emit.ifElse(emit.lt(number, cells), update, [&] {
      miss = cast<ModifyOp>(builder.clone(*op));
      return Emitter::Values();
    });
  op.erase();
  return miss;
}

/// Leaves `op` for the updates that the cache does not take.
void Table::tryCache(ModifyOp op) const {
  OpBuilder builder(op);
  Emitter emit(builder, op.getLoc());
  Value number = numbers.getNumber(emit, op);
  Value isTaken = cache->tryUpdate(emit, number, partial.getOperand(emit, op));
  emit.ifThen(emit.bitNot(isTaken), [&] { moveHere(emit, op); });
}

void Table::take(ModifyOp op, unsigned ordinal) const {
  markFinal(op);
  if (runCredit) {
    // The lanes of a run have a copy each in the head, and so do not collide.
    if (plan.headSlots != 0)
      op = tryWindow(op, ordinal, plan.headSlots / plan.copies);
    mergeRuns(op);
  }
  if (plan.asksCacheFirst)
    tryCache(op);
  if (window)
    op = tryWindow(op, ordinal, plan.getWindowCells());
  if (cache && !plan.asksCacheFirst)
    tryCache(op);
}

void Table::finishThread(Emitter &emit) const {
  if (window)
    window->finishThread(emit);
}

void Table::flush(Emitter &emit) const {
  if (window)
    window->flush(emit);
  if (cache)
    cache->flush(emit);
}
