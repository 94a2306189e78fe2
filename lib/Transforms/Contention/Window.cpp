//===- Window.cpp - The first cells of a buffer, in copies ----------------===//

#include "Transforms/Contention/Window.h"

using namespace mlir;
using namespace gpuatomic;

Window::Window(Emitter &emit, const Workgroup &workgroup,
               const Partial &partial, const CellNumbers &numbers,
               const TablePlan &plan)
    : workgroup(workgroup), partial(partial), numbers(numbers), plan(plan),
      slots(emit, workgroup, partial, plan.headSlots + plan.tailSlots,
            plan.addsInHalves) {
  Type i32 = emit.getInt(32);
  if (plan.holdsWholeBuffer) {
    cells = emit.resize(numbers.getSpan(), i32);
    logCopies = emit.highestBit(
        emit.min(emit.div(plan.headSlots, emit.max(cells, 1)), plan.copies));
  } else {
    cells = emit.constant(i32, plan.headSlots / plan.copies);
    logCopies = emit.constant(i32, llvm::Log2_32(plan.copies));
  }
  ownCopy = emit.bitAnd(workgroup.thread, emit.sub(emit.shl(1, logCopies), 1));
  workgroup.forEach(emit, emit.add(emit.shl(cells, logCopies), plan.tailSlots),
                    [&](Value slot) { slots.clear(emit, slot); });
  for (unsigned i = 0; i < plan.runs; ++i)
    runs.push_back({Register(emit, emit.constant(i32, 0)),
                    Register(emit, partial.getIdentity(emit))});
}

Value Window::getOwnSlot(Emitter &emit, Value number) const {
  if (plan.headSlots == 0)
    return number;
  Value copy = emit.add(emit.shl(number, logCopies), ownCopy);
  if (plan.tailSlots == 0)
    return copy;
  return emit.select(emit.lt(number, cells), copy,
                     emit.add(number, emit.sub(plan.headSlots, cells)));
}

void Window::endRun(Emitter &emit, const Run &run) const {
  Value total = run.total.get(emit);
  emit.ifThen(partial.isNotIdentity(emit, total), [&] {
    slots.update(emit, getOwnSlot(emit, run.number.get(emit)), total);
  });
}

void Window::update(Emitter &emit, Value number, Value operand,
                    unsigned ordinal) const {
  number = emit.resize(number, emit.getInt(32));
  if (ordinal >= runs.size())
    return slots.update(emit, getOwnSlot(emit, number), operand);

  const Run &run = runs[ordinal];
  emit.ifThen(emit.ne(number, run.number.get(emit)), [&] {
    endRun(emit, run);
    run.number.set(emit, number);
    run.total.set(emit, partial.getIdentity(emit));
  });
  run.total.set(emit, partial.combine(emit, run.total.get(emit), operand));
}

void Window::finishThread(Emitter &emit) const {
  for (const Run &run : runs)
    endRun(emit, run);
}

void Window::flushHead(Emitter &emit) const {
  Value copies = emit.shl(1, logCopies);
  workgroup.forEach(emit, cells, [&](Value number) {
    // Each thread starts at another copy, and so in another bank.
    auto addCopy = [&](Value round, ValueRange total) -> Emitter::Values {
      Value copy = emit.bitAnd(emit.add(round, number), emit.sub(copies, 1));
      Value slot = emit.add(emit.shl(number, logCopies), copy);
      return {partial.combine(emit, total[0], slots.read(emit, slot))};
    };
    Value first = addCopy(emit.constant(copies.getType(), 0),
                          partial.getIdentity(emit))[0];
    Value total = emit.forEach(1, copies, 1, first, addCopy)[0];
    markFinal(partial.flush(emit, total,
                            [&] { return numbers.getCell(emit, number); }));
  });
}

void Window::flush(Emitter &emit) const {
  if (plan.headSlots != 0)
    flushHead(emit);
  if (plan.tailSlots == 0)
    return;
  workgroup.forEach(emit, plan.tailSlots, [&](Value slot) {
    Value total = slots.read(emit, emit.add(slot, plan.headSlots));
    markFinal(partial.flush(emit, total, [&] {
      return numbers.getCell(emit, emit.add(slot, cells));
    }));
  });
}
