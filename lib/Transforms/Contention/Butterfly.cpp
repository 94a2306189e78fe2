//===- Butterfly.cpp - Several totals of a whole subgroup -----------------===//
//
// In a butterfly, step k adds the value of the lane whose number differs in bit
// k. With several values, each step also halves those that a lane holds, so six
// totals of 32 lanes take 8 shuffles in place of 30, and one atomic
// instruction.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Contention/Butterfly.h"

#include "Target/Backend.h"
#include "Transforms/Contention/CellWords.h"
#include "Transforms/Contention/Subgroup.h"
#include "llvm/ADT/bit.h"

using namespace mlir;
using namespace gpuatomic;

using Values = Emitter::Values;

Value gpuatomic::findLeader(Emitter &emit, Value isActive, ValueRange key,
                            const Target &target) {
  auto none = [&] { return Values{emit.constant(emit.getInt(32), -1)}; };
  auto vote = [&] {
    Subgroup group(emit, target, /*isWhole=*/true);
    Value members = group.ballot(isActive);
    auto compare = [&] {
      Value leader = emit.highestBit(members);
      Value others = emit.bitAnd(isActive, group.differs(key, leader));
      return Values{emit.select(emit.eq(group.ballot(others), 0), leader, -1)};
    };
    return emit.ifElse(emit.ne(members, 0), compare, none);
  };
  return emit.ifElse(Subgroup(emit, target).isWhole(), vote, none)[0];
}

Value gpuatomic::broadcast(Emitter &emit, Value value, Value leader,
                           const Target &target) {
  return Subgroup(emit, target, /*isWhole=*/true).shuffle(value, leader);
}

/// Of each pair of values, a lane keeps one, and gets its partner's of that
/// one.
static Values halve(const Subgroup &group, const Partial &partial,
                    ArrayRef<Value> values, unsigned bit) {
  Emitter &emit = group.emit;
  Value isUpper = emit.ne(emit.bitAnd(group.lane, bit), 0);
  Value partner = emit.bitXor(group.lane, bit);
  Values halves;
  for (size_t i = 0; i < values.size(); i += 2) {
    Value lower = values[i], upper = values[std::min(i + 1, values.size() - 1)];
    Value kept = emit.select(isUpper, upper, lower);
    Value sent = emit.select(isUpper, lower, upper);
    halves.push_back(partial.combine(emit, kept, group.shuffle(sent, partner)));
  }
  return halves;
}

/// Takes the values through the steps from `bit` on.
static Values finish(const Subgroup &group, const Partial &partial,
                     Values values, unsigned bit) {
  Emitter &emit = group.emit;
  auto exchange = [&](MutableArrayRef<Value> totals, Emitter::Operand step) {
    Value partner = emit.bitXor(group.lane, step);
    for (Value &total : totals)
      total = partial.combine(emit, total, group.shuffle(total, partner));
  };
  if (unsigned size = getBackend(group.target).fixedSubgroupSize) {
    for (; bit < size; bit *= 2)
      exchange(values, bit);
    return values;
  }
  Value count = emit.countBits(group.lanes);
  values.push_back(emit.constant(count.getType(), bit));
  values = emit.whileDo(
      values, [&](ValueRange state) { return emit.lt(state.back(), count); },
      [&](Values &state) {
        exchange(MutableArrayRef(state).drop_back(), state.back());
        state.back() = emit.shl(state.back(), 1);
      });
  values.pop_back();
  return values;
}

/// The words of the cell at `position`, of some whose distances are constants.
/// The choice of a distance can then leave a loop.
static Values selectInRow(Emitter &emit, ArrayRef<Cell> cells, Value position) {
  Values starts = getCellWords(emit, cells.front());
  Values distances(starts.size(), emit.index(0));
  for (auto [i, cell] : llvm::drop_begin(llvm::enumerate(cells)))
    for (auto [distance, word, start] :
         llvm::zip(distances, getCellWords(emit, cell), starts))
      distance =
          emit.select(emit.eq(position, i), emit.sub(word, start), distance);
  for (auto [word, distance] : llvm::zip(starts, distances))
    word = emit.add(word, distance);
  return starts;
}

/// The cell at `position`, of some that are alike.
static Cell selectCell(Emitter &emit, ArrayRef<Cell> cells,
                       ArrayRef<unsigned> anchors, Value position) {
  Values words;
  for (unsigned first = 0, end = 1; first < cells.size(); first = end++) {
    while (end < cells.size() && anchors[end] == anchors[first])
      ++end;
    Values row = selectInRow(emit, cells.slice(first, end - first),
                             emit.sub(position, first));
    for (auto [own, earlier] : llvm::zip(row, words))
      own = emit.select(emit.lt(position, first), earlier, own);
    words = std::move(row);
  }
  return withCellWords(emit, cells.front(), words);
}

void gpuatomic::issueByButterfly(ArrayRef<ModifyOp> ops, Value isActive,
                                 const BatchPlan &plan, const Target &target) {
  OpBuilder builder(ops.back());
  Emitter emit(builder, ops.back()->getLoc());
  Subgroup group(emit, target, /*isWhole=*/true);
  Partial partial(ops);
  Values values;
  SmallVector<Cell> cells;
  for (ModifyOp op : ops) {
    values.push_back(emit.select(isActive, partial.getOperand(emit, op),
                                 partial.getIdentity(emit)));
    cells.push_back(partial.widenScope(Cell::of(op)));
  }
  unsigned width =
      std::min<unsigned>(llvm::bit_ceil(ops.size()), group.getFewestLanes());
  for (unsigned bit = 1; bit < width; bit *= 2)
    values = halve(group, partial, values, bit);
  values = finish(group, partial, values, width);

  // Value k of lane l is now the total for cell `k * width + l`.
  for (unsigned first = 0, end = 1; first < cells.size(); first = end++) {
    while (end < cells.size() && end % width != 0 &&

           areAlike(cells[first], cells[end]))
      ++end;
    Value position = emit.sub(group.lane, first % width);
    emit.ifThen(emit.lt(position, end - first), [&] {
      Cell cell =
          selectCell(emit, ArrayRef(cells).slice(first, end - first),
                     ArrayRef(plan.anchors).drop_front(first), position);
      Value total = partial.narrow(emit, values[first / width]);
      markFinal(partial.apply(emit, total, cell));
    });
  }
  for (ModifyOp op : ops)
    op.erase();
}
