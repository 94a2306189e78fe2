//===- Batches.cpp - A thread's atomics, issued together ------------------===//

#include "Transforms/Contention/Batches.h"

#include "Transforms/Combine.h"
#include "Transforms/Contention/CellWords.h"
#include "Transforms/Contention/Subgroup.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/bit.h"

using namespace mlir;
using namespace gpuatomic;

using Values = Emitter::Values;

/// Runs are merged if one lane in so many is spared its atomics.
constexpr int64_t lanesPerSaved = 4;

namespace {
class Issuer {
public:
  Issuer(OpBuilder &builder, ArrayRef<ModifyOp> ops, const BatchPlan &plan,
         const Target &target);

  void issueOwn() { issue(operands, emit.boolean(true)); }
  void mergeRuns(ValueRange key);

private:
  /// Each lane in which `issues` holds applies its own `values`.
  void issue(ArrayRef<Value> values, Value issues);
  void issueOne(unsigned member, Value value);
  void issueRow(const BatchPlan::Row &row, ArrayRef<Value> values,
                Value issues);
  Value areAdjacent(const BatchPlan::Row &row);
  void spread(const Subgroup &group, const Cell &first, Values values);
  Values getOperands();

  Emitter emit;
  ArrayRef<ModifyOp> ops;
  const BatchPlan &plan;
  const Target &target;
  Partial partial;
  SmallVector<Cell> cells;
  Values operands;
};
} // namespace

Issuer::Issuer(OpBuilder &builder, ArrayRef<ModifyOp> ops,
               const BatchPlan &plan, const Target &target)
    : emit(builder, ops.back()->getLoc()), ops(ops), plan(plan), target(target),
      partial(ops) {
  for (ModifyOp op : ops) {
    turnSubtractionIntoAdd(op);
    cells.push_back(Cell::of(op));
    operands.push_back(op.getValue());
  }
}

/// As partial results.
Values Issuer::getOperands() {
  return llvm::map_to_vector<4>(
      ops, [&](ModifyOp op) { return partial.getOperand(emit, op); });
}

void Issuer::issueOne(unsigned member, Value value) {
  ModifyOp model = ops[member];
  ModifyOp op = buildLike(emit, model, model.getKind(), value,
                          partial.widenScope(cells[member]));
  op->setLoc(model.getLoc());
  markFinal(op);
}

Value Issuer::areAdjacent(const BatchPlan::Row &row) {
  auto getAddress = [&](unsigned member) -> Value {
    return emit.create<AddressOp>(cells[member].base, cells[member].indices);
  };
  int64_t bytes = getStorageBits(operands.front().getType()) / 8;
  Value first = getAddress(row.members.front()), all = emit.boolean(true);
  for (auto [i, member] : llvm::drop_begin(llvm::enumerate(row.members)))
    all = emit.bitAnd(all,
                      emit.eq(emit.sub(getAddress(member), first), i * bytes));
  return all;
}

/// The lanes go in teams of 2 or 4. In each round, a team issues the row of one
/// of its lanes, so that the row reaches memory as one request.
void Issuer::spread(const Subgroup &group, const Cell &first, Values values) {
  unsigned length = values.size(), team = llvm::bit_ceil(length);
  values.resize(team, values.back());
  // Transposes the team's values.
  for (unsigned bit = 1; bit < team; bit *= 2) {
    Value isUpper = emit.ne(emit.bitAnd(group.lane, bit), 0);
    Value partner = emit.bitXor(group.lane, bit);
    for (unsigned i = 0; i < team; ++i) {
      if (i & bit)
        continue;
      Value &lower = values[i], &upper = values[i | bit];
      Value got = group.shuffle(emit.select(isUpper, lower, upper), partner);
      lower = emit.select(isUpper, got, lower);
      upper = emit.select(isUpper, upper, got);
    }
  }

  Value place = emit.bitAnd(group.lane, team - 1);
  Value offset = emit.resize(place, emit.getIndex());
  if (!isa<MemRefType>(first.base.getType()))
    offset = emit.mul(offset, getStorageBits(values.front().getType()) / 8);
  Values own = getCellWords(emit, first);
  for (unsigned round = 0; round < team; ++round) {
    Value owner = emit.add(emit.sub(group.lane, place), round);
    Values words = llvm::map_to_vector<4>(
        own, [&](Value word) { return group.shuffle(word, owner); });
    words.back() = emit.add(words.back(), offset);
    emit.ifThen(emit.lt(place, length), [&] {
      markFinal(partial.apply(emit, values[round],
                              withCellWords(emit, first, words)));
    });
  }
}

/// Tells whether each team of lanes is all here, or not at all.
static Value hasWholeTeams(const Subgroup &group, unsigned team) {
  Emitter &emit = group.emit;
  Value changes = emit.bitXor(group.lanes, emit.shr(group.lanes, 1));
  return emit.eq(
      emit.bitAnd(changes, team == 2 ? 0x5555555555555555 : 0x7777777777777777),
      0);
}

void Issuer::issueRow(const BatchPlan::Row &row, ArrayRef<Value> values,
                      Value issues) {
  Values own = llvm::map_to_vector<4>(
      row.members, [&](unsigned member) { return values[member]; });
  Cell first = partial.widenScope(cells[row.members.front()]);
  auto oneByOne = [&] {
    emit.ifThen(issues, [&] {
      for (unsigned member : row.members)
        issueOne(member, values[member]);
    });
  };
  Value isWhole = emit.bitAnd(issues, areAdjacent(row));
  if (row.isVector) {
    auto type = VectorType::get(own.size(), own.front().getType());
    auto pack = [&] {
      Value vector = emit.create<vector::FromElementsOp>(type, own);
      markFinal(partial.apply(emit, vector, first));
    };
    return emit.ifThen(isWhole, pack, oneByOne);
  }
  Subgroup group(emit, target);
  Value spreads = emit.bitAnd(emit.eq(group.ballot(isWhole), group.lanes),
                              hasWholeTeams(group, llvm::bit_ceil(own.size())));
  emit.ifThen(spreads, [&] { spread(group, first, own); }, oneByOne);
}

void Issuer::issue(ArrayRef<Value> values, Value issues) {
  llvm::SmallDenseSet<unsigned> done;
  for (const BatchPlan::Row &row : plan.rows) {
    issueRow(row, values, issues);
    done.insert_range(row.members);
  }
  if (done.size() < values.size())
    emit.ifThen(issues, [&] {
      for (auto [member, value] : llvm::enumerate(values))
        if (!done.contains(member))
          issueOne(member, value);
    });
}

void Issuer::mergeRuns(ValueRange key) {
  Subgroup group(emit, target);
  Value heads = group.findHeads(group.differs(key, group.getNeighbour()));
  Value count = emit.countBits(group.lanes);
  Value saved = emit.sub(count, emit.countBits(heads));
  Values merged = emit.ifElse(
      emit.le(count, emit.mul(saved, lanesPerSaved)),
      [&] {
        Value run = group.getRun(heads);
        Value previous = emit.highestBit(emit.bitAnd(run, group.below));
        Values totals = group.scan(partial, getOperands(), previous);
        for (Value &total : totals)
          total = partial.narrow(emit, total);
        totals.push_back(emit.eq(group.lane, emit.highestBit(run)));
        return totals;
      },
      [&] {
        Values own = operands;
        own.push_back(emit.boolean(true));
        return own;
      });
  issue(ArrayRef(merged).drop_back(), merged.back());
}

void gpuatomic::issueBatch(ArrayRef<ModifyOp> ops, ValueRange key,
                           const BatchPlan &plan, const Target &target) {
  OpBuilder builder(ops.back());
  Issuer issuer(builder, ops, plan, target);
  if (plan.mergesRuns)
    issuer.mergeRuns(key);
  else
    issuer.issueOwn();
  for (ModifyOp op : ops)
    op.erase();
}
