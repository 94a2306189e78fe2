//===- Tickets.cpp - One add for a whole workgroup ------------------------===//

#include "Transforms/Contention/Tickets.h"

#include "Transforms/Combine.h"
#include "Transforms/Contention/Combining.h"
#include "Transforms/Contention/Slots.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace gpuatomic;

void gpuatomic::drawForWorkgroup(ModifyOp op, Value isActive, Combining how,
                                 const Target &target) {
  turnSubtractionIntoAdd(op);
  OpBuilder builder(op);
  Emitter emit(builder, op.getLoc());
  Type i32 = emit.getInt(32);
  Workgroup workgroup = {op->getParentOfType<FunctionOpInterface>(), target,
                         emit.resize(getLinearThreadId(emit), i32),
                         emit.resize(getWorkgroupThreads(emit), i32)};
  // It holds the workgroup's total, and then the cell's old value.
  Value counter = workgroup.declare(emit, op.getType(), 1);
  Value rivals = workgroup.declare(emit, i32, 1);
  Value slot = emit.constant(i32, 0), zero = emit.constant(op.getType(), 0);
  emit.ifThen(emit.eq(workgroup.thread, 0), [&] {
    writeSlot(emit, counter, slot, zero);
    writeSlot(emit, rivals, slot, slot);
  });
  emit.create<gpu::BarrierOp>();

  auto add = [&](Value value, const Cell &cell) {
    auto added = emit.create<ModifyOp>(Kind::AddI, value, cell);
    markFinal(added);
    return added;
  };
  ModifyOp local;
  Value offset = emit.ifElse(
      isActive,
      [&]() -> Emitter::Values {
        return {local = add(op.getValue(), getSlot(emit, counter, slot))};
      },
      [&] { return Emitter::Values{zero}; })[0];
  combineInSubgroup(local, how, target);
  emit.create<gpu::BarrierOp>();

  // Only an active thread has the address. The first has the offset 0, but so
  // may others.
  emit.ifThen(emit.bitAnd(isActive, emit.eq(offset, 0)), [&] {
    Value rank = add(emit.constant(i32, 1), getSlot(emit, rivals, slot));
    emit.ifThen(emit.eq(rank, 0), [&] {
      Cell cell = Cell::of(op);
      cell.scope = std::max(cell.scope, Scope::Workgroup);
      writeSlot(emit, counter, slot, add(readSlot(emit, counter, slot), cell));
    });
  });
  emit.create<gpu::BarrierOp>();
  op.getResult().replaceAllUsesWith(
      emit.add(readSlot(emit, counter, slot), offset));
  op.erase();
}
