//===- Tables.cpp - Workgroup memory in front of a buffer -----------------===//

#include "Transforms/Contention/Tables.h"

#include "Transforms/FlatBuffer.h"
#include "Transforms/PassDetail.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace gpuatomic;

using Values = Emitter::Values;

namespace {
/// An array of partial results in workgroup memory.
class ArrayTable : public Table {
protected:
  ArrayTable(Emitter &emit, const TableSite &site, unsigned capacity,
             ArrayRef<ModifyOp> ops)
      : site(site), capacity(capacity), partial(getStrictest(ops)),
        values(declare(emit, partial.getType())) {
    for (ModifyOp op : ops)
      scope = std::max(scope, op.getScope());
  }

  /// The op whose permissions every op of the table has.
  static ModifyOp getStrictest(ArrayRef<ModifyOp> ops) {
    ModifyOp first = ops.front();
    for (ModifyOp op : ops) {
      first.setFastmath(first.getFastmath() & op.getFastmath());
      first.setSubnormals(std::max(first.getSubnormals(), op.getSubnormals()));
    }
    return first;
  }

  Value declare(Emitter &emit, Type element) {
    auto space = gpu::AddressSpaceAttr::get(
        element.getContext(), hasOneThread() ? gpu::AddressSpace::Private
                                             : gpu::AddressSpace::Workgroup);
    auto type = MemRefType::get(capacity, element, nullptr, space);
    return hasOneThread() ? site.kernel.addPrivateAttribution(type, emit.loc)
                          : site.kernel.addWorkgroupAttribution(type, emit.loc);
  }
  /// A workgroup of one thread keeps its table in private memory.
  bool hasOneThread() const { return isOneInteger(site.threadCount); }

  static Value toIndex(Emitter &emit, Value slot) {
    return emit.resize(slot, emit.getIndex());
  }
  static Cell getSlot(Emitter &emit, Value array, Value slot) {
    return Cell(array, toIndex(emit, slot), Scope::Workgroup);
  }
  static Value read(Emitter &emit, Value array, Value slot) {
    return emit.create<memref::LoadOp>(array, toIndex(emit, slot));
  }
  static void write(Emitter &emit, Value array, Value slot, Value value) {
    emit.create<memref::StoreOp>(value, array, toIndex(emit, slot));
  }
  /// Shares the slots below `count` among the workgroup's threads.
  void forEachSlot(Emitter &emit, Emitter::Operand count,
                   function_ref<void(Value)> body) {
    emit.forEach(site.thread, count, site.threadCount, body);
  }
  void clear(Emitter &emit, Emitter::Operand count) {
    forEachSlot(emit, count, [&](Value slot) {
      write(emit, values, slot, partial.getIdentity(emit));
    });
  }
  void gather(Emitter &emit, Value operand, Value slot) {
    partial.apply(emit, operand, getSlot(emit, values, slot))
        ->setAttr(spreadAttrName, emit.builder.getUnitAttr());
  }

  TableSite site;
  unsigned capacity;
  Partial partial;
  Value values;
  Scope scope = Scope::Device;
};

/// Each op gets a slot. Its address in the loop is then a constant, so other
/// passes gather it in a register, and then across the subgroup.
class SlotTable : public ArrayTable {
public:
  SlotTable(Emitter &emit, const TableSite &site, unsigned capacity,
            ArrayRef<ModifyOp> ops)
      : ArrayTable(emit, site, capacity, ops) {
    for (ModifyOp op : ops) {
      cells.push_back(Cell::of(op));
      slots.push_back(emit.index(slots.size()));
    }
    clear(emit, capacity);
  }

  void flush(Emitter &emit) override {
    emit.ifThen(emit.eq(site.thread, 0), [&] {
      for (auto [cell, slot] : llvm::zip(cells, slots))
        partial.flush(
            emit, read(emit, values, slot),
            [&, &cell = cell] { return recompute(emit, cell, site.body); },
            /*isSpread=*/true);
    });
  }

  void redirect(Emitter &emit, ModifyOp op, unsigned origin) override {
    partial.apply(emit, partial.widen(emit, op.getValue()),
                  getSlot(emit, values, slots[origin]));
  }

private:
  SmallVector<Cell> cells;
  SmallVector<Value> slots;
};

/// Holds as many copies of the buffer as fit, interleaved, so that the threads
/// of a subgroup neither collide nor share a bank.
class CopyTable : public ArrayTable {
public:
  CopyTable(Emitter &emit, const TableSite &site, unsigned capacity,
            Value buffer, ArrayRef<ModifyOp> ops)
      : ArrayTable(emit, site, capacity, ops), flat(emit, buffer) {
    Type i32 = emit.getInt(32);
    Request request = Request::of(ops.front());
    request.type = partial.getType();
    request.spaces = getSpaces(values);
    bool retries = chooseStrategy(request, site.target).retries();
    int64_t maxCopies = hasOneThread()      ? 1
                        : site.target.isCPU ? 2
                        : retries           ? 64
                                            : 32;

    cells = emit.resize(flat.getSpan(), i32);
    logCopies = emit.highestBit(
        emit.min(emit.div(capacity, emit.max(cells, 1)), maxCopies));
    ownCopy = emit.bitAnd(site.thread, emit.sub(emit.shl(1, logCopies), 1));
    clear(emit, emit.shl(cells, logCopies));

    for (size_t i = 0; retries && i < ops.size() && i < maxRuns; ++i) {
      runs.push_back(
          {createRegister(emit, i32), createRegister(emit, partial.getType())});
      emit.create<memref::StoreOp>(emit.constant(i32, 0), runs.back().number);
      emit.create<memref::StoreOp>(partial.getIdentity(emit),
                                   runs.back().total);
    }
  }

  void finishThread(Emitter &emit) override {
    for (const Run &run : runs)
      endRun(emit, run);
  }

  void flush(Emitter &emit) override {
    // Each round adds the upper half of the copies that are left to the lower.
    emit.forEach(int64_t(0), logCopies, 1, [&](Value round) {
      Value logHalf = emit.sub(emit.sub(logCopies, round), 1);
      Value half = emit.shl(1, logHalf);
      forEachSlot(emit, emit.shl(cells, logHalf), [&](Value pair) {
        Value first = emit.shl(emit.shr(pair, logHalf), logCopies);
        Value lower = emit.add(first, emit.bitAnd(pair, emit.sub(half, 1)));
        Value upper = read(emit, values, emit.add(lower, half));
        write(emit, values, lower,
              partial.combine(emit, read(emit, values, lower), upper));
      });
      emit.create<gpu::BarrierOp>();
    });
    forEachSlot(emit, cells, [&](Value number) {
      partial.flush(
          emit, read(emit, values, emit.shl(number, logCopies)),
          [&] { return flat.getCell(toIndex(emit, number), scope); },
          /*isSpread=*/true);
    });
  }

  void redirect(Emitter &emit, ModifyOp op, unsigned origin) override {
    Value number = emit.resize(
        flat.getNumber(emit, op.getBase(), op.getIndices()), emit.getInt(32));
    Value operand = partial.widen(emit, op.getValue());
    if (origin >= runs.size())
      return gather(emit, operand, getOwnSlot(emit, number));

    const Run &run = runs[origin];
    emit.ifThen(emit.ne(number, emit.create<memref::LoadOp>(run.number)), [&] {
      endRun(emit, run);
      emit.create<memref::StoreOp>(number, run.number);
      emit.create<memref::StoreOp>(partial.getIdentity(emit), run.total);
    });
    emit.create<memref::StoreOp>(
        partial.combine(emit, emit.create<memref::LoadOp>(run.total), operand),
        run.total);
  }

private:
  /// Where the table's atomic is a loop, a thread keeps a run of updates to one
  /// cell in registers.
  struct Run {
    Value number, total;
  };
  static constexpr size_t maxRuns = 3;

  Value getOwnSlot(Emitter &emit, Value number) {
    return emit.add(emit.shl(number, logCopies), ownCopy);
  }
  void endRun(Emitter &emit, const Run &run) {
    partial.spill(emit, emit.create<memref::LoadOp>(run.total), [&] {
      Value number = emit.create<memref::LoadOp>(run.number);
      return getSlot(emit, values, getOwnSlot(emit, number));
    });
  }

  FlatBuffer flat;
  Value cells, logCopies, ownCopy;
  SmallVector<Run> runs;
};

/// A key that is hot is likely the first to reach its slot. The other keys go
/// to the buffer as they did.
class CacheTable : public ArrayTable {
public:
  CacheTable(Emitter &emit, const TableSite &site, unsigned capacity,
             Value buffer, ArrayRef<ModifyOp> ops)
      : ArrayTable(emit, site, capacity, ops), flat(emit, buffer),
        keys(declare(emit, emit.getInt(32))),
        empty(emit.constant(emit.getInt(32), -1)) {
    clear(emit, capacity);
    forEachSlot(emit, capacity,
                [&](Value slot) { write(emit, keys, slot, empty); });
  }

  void flush(Emitter &emit) override {
    forEachSlot(emit, capacity, [&](Value slot) {
      partial.flush(
          emit, read(emit, values, slot),
          [&] {
            return flat.getCell(toIndex(emit, read(emit, keys, slot)), scope);
          },
          /*isSpread=*/true);
    });
  }

  void redirect(Emitter &emit, ModifyOp op, unsigned) override {
    Type i32 = emit.getInt(32);
    Value key =
        emit.resize(flat.getNumber(emit, op.getBase(), op.getIndices()), i32);
    // Multiplying by 2^32 over the golden ratio spreads any run of keys evenly.
    Value hash = emit.shr(emit.mul(key, 0x9e3779b1), 16);
    Value slot = emit.shr(emit.mul(hash, capacity), 16);

    Cell keyCell = getSlot(emit, keys, slot);
    Value seen = emit.create<LoadOp>(i32, keyCell);
    Value owner = emit.ifElse(
        emit.eq(seen, empty),
        [&] {
          auto claim = emit.create<CompareExchangeOp>(empty, key, keyCell);
          return Values{emit.select(claim.getSucceeded(), key, claim.getOld())};
        },
        [&] { return Values{seen}; })[0];
    emit.ifElse(
        emit.eq(owner, key),
        [&] {
          gather(emit, partial.widen(emit, op.getValue()), slot);
          return Values();
        },
        [&] {
          emit.builder.clone(*op)->setAttr(spreadAttrName,
                                           emit.builder.getUnitAttr());
          return Values();
        });
  }

private:
  FlatBuffer flat;
  Value keys, empty;
};
} // namespace

std::unique_ptr<Table> Table::create(Emitter &emit, const TableSite &site,
                                     const TablePlan &plan, Value buffer,
                                     ArrayRef<ModifyOp> ops) {
  if (plan.form == TablePlan::Form::Slots)
    return std::make_unique<SlotTable>(emit, site, plan.capacity, ops);
  if (plan.form == TablePlan::Form::Copy)
    return std::make_unique<CopyTable>(emit, site, plan.capacity, buffer, ops);
  return std::make_unique<CacheTable>(emit, site, plan.capacity, buffer, ops);
}
