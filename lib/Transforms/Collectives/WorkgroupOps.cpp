//===- WorkgroupOps.cpp - Collectives through workgroup memory ------------===//
//
// Every thread of the workgroup must reach the barriers. So an op under a
// condition that may differ between threads first moves out of it.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Collectives/Collectives.h"

#include "Analysis/Uniformity.h"
#include "IR/Collect.h"
#include "Target/Backend.h"
#include "Transforms/Combine.h"
#include "Transforms/Lanes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace gpuatomic;

using Values = Emitter::Values;

/// The values that workgroup memory holds at once. Larger workgroups take
/// turns.
constexpr int64_t slots = 64;

/// How many `scf.if`s `op` must leave for all threads to reach it. Nothing if
/// it would have to leave a loop.
static std::optional<unsigned> countDivergentLevels(Operation *op,
                                                    Invariance &inStep) {
  unsigned depth = 0, levels = 0;
  bool isInLoop = false;
  for (Operation *parent = op->getParentOp(); !isa<gpu::GPUFuncOp>(parent);
       parent = parent->getParentOp()) {
    auto branch = dyn_cast<scf::IfOp>(parent);
    auto loop = dyn_cast<scf::ForOp>(parent);
    ++depth;
    isInLoop |= !branch;
    if (branch ? inStep.holdsFor(branch.getCondition())
               : loop && inStep.holdsFor(loop.getInductionVar()))
      continue;
    if (isInLoop)
      return std::nullopt;
    levels = depth;
  }
  return levels;
}

/// Moves `op` in front of the `scf.if` around it, and what precedes it into an
/// `scf.if` of its own. Gives the condition under which it ran.
static Value hoistFromBranch(Operation *op) {
  auto branch = cast<scf::IfOp>(op->getParentOp());
  Block *from = op->getBlock();
  OpBuilder builder(branch);
  Emitter emit(builder, op->getLoc());
  Value runs = branch.getCondition();
  if (from != branch.thenBlock())
    runs = emit.bitNot(runs);

  auto *head = new Block;
  head->getOperations().splice(head->end(), from->getOperations(),
                               from->begin(), op->getIterator());
  auto isOutside = [&](OpOperand &use) {
    return !head->findAncestorOpInBlock(*use.getOwner());
  };
  Values live;
  for (Operation &moved : *head)
    for (Value result : moved.getResults())
      if (llvm::any_of(result.getUses(), isOutside))
        live.push_back(result);

  auto first = emit.create<scf::IfOp>(ValueRange(live).getTypes(), runs,
                                      /*addThenBlock=*/false,
                                      /*addElseBlock=*/true);
  first.getThenRegion().push_back(head);
  builder.setInsertionPointToEnd(head);
  emit.create<scf::YieldOp>(live);
  builder.setInsertionPointToEnd(first.elseBlock());
  emit.create<scf::YieldOp>(llvm::map_to_vector(live, [&](Value it) -> Value {
    return emit.create<ub::PoisonOp>(it.getType());
  }));
  for (auto [value, result] : llvm::zip(live, first.getResults()))
    value.replaceUsesWithIf(result, isOutside);
  op->moveBefore(branch);
  return runs;
}

namespace {
class WorkgroupExpander {
public:
  WorkgroupExpander(gpu::GPUFuncOp kernel, const Target &target)
      : kernel(kernel), target(target), rewriter(kernel),
        emit(rewriter, kernel.getLoc()) {}

  LogicalResult run();

private:
  LogicalResult checkEmulation(Operation *op, std::optional<unsigned> levels);
  void hoist(Operation *op, unsigned levels);
  Values expand(gpu::AllReduceOp op);
  Values expand(gpu::ShuffleOp op);
  Value combine(gpu::AllReduceOp op, Value a, Value b);

  Value load(Value slot, Type type);
  void store(Value value, Value slot);
  /// Runs `body` in turns, with each participant's slot in that turn.
  Values forEachTurn(Value participant, Value count, ValueRange initial,
                     function_ref<Values(Value, ValueRange)> body);

  gpu::GPUFuncOp kernel;
  const Target &target;
  IRRewriter rewriter;
  Emitter emit;
  Value memory;
  /// An op that sees the device's own subgroups.
  Operation *seesSubgroups = nullptr;
};
} // namespace

Value WorkgroupExpander::load(Value slot, Type type) {
  Value word = emit.create<memref::LoadOp>(memory, slot);
  return emit.fromBits(
      emit.resize(word, emit.getInt(type.getIntOrFloatBitWidth())), type);
}

void WorkgroupExpander::store(Value value, Value slot) {
  emit.create<memref::StoreOp>(emit.resize(emit.toBits(value), emit.getInt(64)),
                               memory, slot);
}

Values
WorkgroupExpander::forEachTurn(Value participant, Value count,
                               ValueRange initial,
                               function_ref<Values(Value, ValueRange)> body) {
  return emit.forEach(int64_t(0), count, slots, initial,
                      [&](Value first, ValueRange state) {
                        return body(emit.sub(participant, first), state);
                      });
}

Value WorkgroupExpander::combine(gpu::AllReduceOp op, Value a, Value b) {
  if (op.getOp())
    return buildCombine(emit, getKind(*op.getOp(), a.getType()), a, b);
  Block &body = op.getBody().front();
  IRMapping mapping;
  mapping.map(body.getArguments(), ValueRange({a, b}));
  for (Operation &inner : body.without_terminator())
    rewriter.clone(inner, mapping);
  return mapping.lookupOrDefault(body.getTerminator()->getOperand(0));
}

/// The participants are subgroups where those reduce cheaply, and else threads.
Values WorkgroupExpander::expand(gpu::AllReduceOp op) {
  Type type = op.getType();
  Value own = op.getValue(), participant, count, writes = emit.boolean(true);
  if (op.getOp() && hasLaneOps(target) && getTuning(target).hasCheapShuffles) {
    own =
        emit.create<gpu::SubgroupReduceOp>(own, *op.getOp(), /*uniform=*/true);
    participant = emit.create<gpu::SubgroupIdOp>(nullptr);
    count = emit.create<gpu::NumSubgroupsOp>(nullptr);
    writes = emit.eq(getLane(emit), 0);
  } else {
    participant = getLinearThreadId(emit);
    count = getWorkgroupThreads(emit);
  }
  forEachTurn(participant, count, {}, [&](Value slot, ValueRange) {
    emit.ifThen(emit.bitAnd(writes, emit.lt(slot, slots)), [&] {
      store(emit.ifElse(
                emit.eq(slot, participant), [&] { return Values{own}; },
                [&] { return Values{combine(op, load(slot, type), own)}; })[0],
            slot);
    });
    emit.create<gpu::BarrierOp>();
    return Values();
  });
  Value first = load(emit.index(0), type);
  Values total = emit.forEach(
      1, emit.min(count, slots), 1, first, [&](Value slot, ValueRange sum) {
        return Values{combine(op, sum[0], load(slot, type))};
      });
  // The next op may write the slots again.
  emit.create<gpu::BarrierOp>();
  return total;
}

/// Each run of `width` threads stands for a subgroup.
Values WorkgroupExpander::expand(gpu::ShuffleOp op) {
  Value thread = getLinearThreadId(emit), value = op.getValue();
  Value lane = emit.bitAnd(thread, getNamedLanes(op) - 1);
  ShuffleSource source =
      getSource(emit, op, emit.resize(lane, emit.getInt(32)));
  Value distance = emit.sub(emit.resize(source.lane, emit.getIndex()), lane);
  Value result = forEachTurn(
      thread, getWorkgroupThreads(emit), value,
      [&](Value slot, ValueRange state) {
        Value hasTurn = emit.lt(slot, slots);
        emit.ifThen(hasTurn, [&] { store(value, slot); });
        emit.create<gpu::BarrierOp>();
        Values read = emit.ifElse(
            hasTurn,
            [&] {
              return Values{load(emit.add(slot, distance), value.getType())};
            },
            [&] { return Values(state); });
        emit.create<gpu::BarrierOp>();
        return read;
      })[0];
  return {result, source.isValid};
}

LogicalResult
WorkgroupExpander::checkEmulation(Operation *op,
                                  std::optional<unsigned> levels) {
  auto reduction = dyn_cast<gpu::AllReduceOp>(op);
  if (reduction && levels && (levels == 0U || reduction.getOp()))
    return success();
  if (reduction) {
    InFlightDiagnostic error =
        emitError(op->getLoc())
        << "gpu.all_reduce needs a barrier, and only some threads may run "
        << (levels ? "this one, whose region has no known identity"
                   : "the loop around this one");
    error.attachNote() << "if all of a workgroup's threads run it together, "
                          "mark it `uniform`";
    return error;
  }

  uint64_t width = getNamedLanes(op);
  if (levels && !seesSubgroups && width <= slots && llvm::isPowerOf2_64(width))
    return success();
  InFlightDiagnostic error = emitError(op->getLoc())
                             << "this shuffle needs subgroups of " << width
                             << " threads, and " << target.name;
  if (hasLaneOps(target))
    error << " has at most " << target.subgroup.maxSize;
  else
    error << " has no subgroup shuffles";
  error.attachNote(seesSubgroups ? seesSubgroups->getLoc() : op->getLoc())
      << "workgroup memory cannot stand in, because "
      << (seesSubgroups ? "this op sees the real subgroups"
          : levels      ? "the width is not a power of two up to 64"
                        : "only some threads may run the loop around it");
  return error;
}

void WorkgroupExpander::hoist(Operation *op, unsigned levels) {
  auto reduction = dyn_cast<gpu::AllReduceOp>(op);
  for (; levels > 0; --levels) {
    Value runs = hoistFromBranch(op);
    rewriter.setInsertionPoint(op);
    // The threads that did not run it bring nothing, and read their own slot.
    OpOperand &operand = op->getOpOperand(reduction ? 0 : 1);
    Type type = operand.get().getType();
    Value idle =
        reduction ? buildIdentity(emit, getKind(*reduction.getOp(), type), type)
                  : emit.constant(type, 0);
    operand.set(emit.select(runs, operand.get(), idle));
  }
}

LogicalResult WorkgroupExpander::run() {
  Invariance inStep = Invariance::acrossThreadsInStep();
  uint64_t widest = hasLaneOps(target) ? target.subgroup.maxSize : 0;
  SmallVector<std::pair<Operation *, std::optional<unsigned>>> ops;
  kernel.walk([&](Operation *op) {
    if (auto reduction = dyn_cast<gpu::AllReduceOp>(op))
      ops.push_back(
          {op, reduction.getUniform() ? 0 : countDivergentLevels(op, inStep)});
    else if (isa<gpu::ShuffleOp>(op) && getNamedLanes(op) > widest)
      ops.push_back({op, countDivergentLevels(op, inStep)});
    else if (isCollective(op) ||
             isa<gpu::LaneIdOp, gpu::SubgroupIdOp, gpu::SubgroupSizeOp,
                 gpu::NumSubgroupsOp>(op))
      seesSubgroups = op;
    if (auto reduction = dyn_cast<gpu::SubgroupReduceOp>(op);
        reduction && countDivergentLevels(op, inStep) == 0U)
      reduction.setUniform(true);
  });
  for (auto [op, levels] : ops)
    if (failed(checkEmulation(op, levels)))
      return failure();
  if (ops.empty())
    return success();

  auto workgroup = gpu::AddressSpaceAttr::get(kernel.getContext(),
                                              gpu::AddressSpace::Workgroup);
  memory = kernel.addWorkgroupAttribution(
      MemRefType::get(slots, emit.getInt(64), AffineMap(), workgroup),
      kernel.getLoc());
  for (auto [op, levels] : ops) {
    emit.loc = op->getLoc();
    hoist(op, *levels);
    rewriter.setInsertionPoint(op);
    auto shuffle = dyn_cast<gpu::ShuffleOp>(op);
    rewriter.replaceOp(op, shuffle ? expand(shuffle)
                                   : expand(cast<gpu::AllReduceOp>(op)));
  }
  return success();
}

LogicalResult gpuatomic::expandWorkgroupOps(gpu::GPUFuncOp kernel,
                                            const Target &target) {
  return WorkgroupExpander(kernel, target).run();
}
