//===- Predication.cpp - Many blocks as a flat sequence -------------------===//

#include "Transforms/Prepare/Predication.h"

#include "Transforms/Emitter.h"
#include "mlir/Analysis/CFGLoopInfo.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "llvm/ADT/PostOrderIterator.h"

using namespace mlir;
using namespace gpuatomic;

using Values = Emitter::Values;

namespace {
class Predicator {
public:
  Predicator(Region &region, DominanceInfo &dominance);

  bool isReducible(DominanceInfo &dominance) const;
  bool everyLoopEnds() const;
  void run();

private:
  /// What `value` holds at this point. It is poison before it is first set.
  Value get(Value value);
  /// The values that `block` sets and that `isOutside` blocks read.
  void addWritten(Block *block, function_ref<bool(Block *)> isOutside,
                  SetVector<Value> &written);
  /// Gives `next`, then what each of `values` holds.
  Values save(ArrayRef<Value> values);
  void restore(ArrayRef<Value> values, ValueRange state);

  void buildEdges(Operation *branch);
  void buildBody(Block *block);
  void buildBlock(Block *block);
  void buildLoop(CFGLoop *loop);
  void buildMembers(CFGLoop *loop);

  Region &region;
  CFGLoopInfo loops;
  /// In reverse post-order.
  DenseMap<Block *, int64_t> numbers;
  /// The blocks of each loop, with a loop inside it as its header. The null
  /// loop is the region.
  DenseMap<CFGLoop *, SmallVector<Block *>> members;

  OpBuilder builder;
  Emitter emit;
  IRMapping current;
  /// The number of the block that runs next. Leaving the region has its own.
  Value next;
  /// The region's last terminator, and stand-ins for its operands.
  Operation *exit = nullptr;
  Block results;
};
} // namespace

Predicator::Predicator(Region &region, DominanceInfo &dominance)
    : region(region), loops(dominance.getDomTree(&region)),
      builder(region.getContext()), emit(builder, region.getLoc()) {
  for (Block *block :
       llvm::ReversePostOrderTraversal<Block *>(&region.front())) {
    numbers.insert({block, numbers.size()});
    CFGLoop *loop = loops.getLoopFor(block);
    members[loop].push_back(block);
    if (loop && loop->getHeader() == block)
      members[loop->getParentLoop()].push_back(block);
    if (block->hasNoSuccessors())
      exit = block->getTerminator();
  }
}

bool Predicator::isReducible(DominanceInfo &dominance) const {
  return llvm::all_of(region, [&](Block &block) {
    Operation *last = block.getTerminator();
    bool isKnown = isa<cf::BranchOp, cf::CondBranchOp, cf::SwitchOp>(last) ||
                   (exit && last->getName() == exit->getName());
    return isKnown && llvm::all_of(block.getSuccessors(), [&](Block *target) {
             return numbers.at(target) > numbers.at(&block) ||
                    dominance.dominates(target, &block);
           });
  });
}

bool Predicator::everyLoopEnds() const {
  return llvm::none_of(loops.getLoopsInPreorder(),
                       [](CFGLoop *loop) { return loop->hasNoExitBlocks(); });
}

Value Predicator::get(Value value) {
  if (Value known = current.lookupOrNull(value))
    return known;
  bool isOwn =
      value.getParentBlock() == &results || value.getParentRegion() == &region;
  return isOwn ? emit.create<ub::PoisonOp>(value.getType()) : value;
}

void Predicator::addWritten(Block *block, function_ref<bool(Block *)> isOutside,
                            SetVector<Value> &written) {
  for (Operation &op : *block)
    for (Value result : op.getResults())
      if (!op.hasTrait<OpTrait::ConstantLike>() &&
          llvm::any_of(result.getUsers(), [&](Operation *user) {
            Operation *around = region.findAncestorOpInRegion(*user);
            return around && isOutside(around->getBlock());
          }))
        written.insert(result);
  for (Block *target : block->getSuccessors())
    if (isOutside(target))
      written.insert_range(target->getArguments());
  if (block->hasNoSuccessors())
    written.insert_range(results.getArguments());
}

Values Predicator::save(ArrayRef<Value> values) {
  Values state = {next};
  for (Value value : values)
    state.push_back(get(value));
  return state;
}

void Predicator::restore(ArrayRef<Value> values, ValueRange state) {
  next = state.front();
  current.map(values, state.drop_front());
}

/// The condition under which `branch` takes each of its edges.
static Values getConditions(Emitter &emit, Operation *branch, Value tested) {
  if (isa<cf::BranchOp>(branch))
    return {emit.boolean(true)};
  auto choice = dyn_cast<cf::SwitchOp>(branch);
  if (!choice)
    return {tested, emit.bitNot(tested)};
  Values conditions = {emit.boolean(true)};
  if (choice.getCaseValues()) {
    for (const APInt &number : choice.getCaseValues()->getValues<APInt>()) {
      Value isCase = emit.eq(tested, number.getSExtValue());
      conditions.front() = emit.bitAnd(conditions.front(), emit.bitNot(isCase));
      conditions.push_back(isCase);
    }
  }
  return conditions;
}

void Predicator::buildEdges(Operation *branch) {
  // All are read before any is written, since a loop may swap its arguments.
  Values operands;
  for (Value operand : branch->getOperands())
    operands.push_back(get(operand));
  if (branch->getNumSuccessors() == 0) {
    next = emit.constant(next.getType(), numbers.size());
    return current.map(results.getArguments(), operands);
  }
  Values conditions =
      getConditions(emit, branch, operands.empty() ? Value() : operands[0]);
  for (auto [edge, target] : llvm::enumerate(branch->getSuccessors())) {
    Value number = emit.constant(next.getType(), numbers.at(target));
    next = edge == 0 ? number : emit.select(conditions[edge], number, next);
    SuccessorOperands passed =
        cast<BranchOpInterface>(branch).getSuccessorOperands(edge);
    for (BlockArgument argument : target->getArguments()) {
      Value value = operands[passed.getOperandIndex(argument.getArgNumber())];
      current.map(argument,
                  emit.select(conditions[edge], value, get(argument)));
    }
  }
}

void Predicator::buildBody(Block *block) {
  for (Operation &op : block->without_terminator())
    if (!op.hasTrait<OpTrait::ConstantLike>())
      builder.clone(op, current);
  emit.loc = block->getTerminator()->getLoc();
  buildEdges(block->getTerminator());
}

void Predicator::buildBlock(Block *block) {
  if (block->isEntryBlock())
    return buildBody(block);
  SetVector<Value> written;
  addWritten(block, [&](Block *other) { return other != block; }, written);
  if (llvm::is_contained(block->getSuccessors(), block))
    written.insert_range(block->getArguments());
  Values before = save(written.getArrayRef());
  restore(written.getArrayRef(), emit.ifElse(
                                     emit.eq(next, numbers.at(block)),
                                     [&] {
                                       buildBody(block);
                                       return save(written.getArrayRef());
                                     },
                                     [&] { return before; }));
}

void Predicator::buildLoop(CFGLoop *loop) {
  SetVector<Value> written(llvm::from_range, loop->getHeader()->getArguments());
  for (Block *block : loop->getBlocks())
    addWritten(
        block, [&](Block *other) { return !loop->contains(other); }, written);
  // A block's arguments may be read after the loop, too.
  for (Block *block : loop->getBlocks())
    written.insert_range(block->getArguments());
  ArrayRef<Value> values = written.getArrayRef();
  restore(values, emit.doWhile(save(values), [&](Values &state) {
    restore(values, state);
    buildMembers(loop);
    state = save(values);
    return emit.eq(next, numbers.at(loop->getHeader()));
  }));
}

void Predicator::buildMembers(CFGLoop *loop) {
  for (Block *block : members.at(loop))
    if (CFGLoop *inner = loops.getLoopFor(block); inner != loop)
      buildLoop(inner);
    else
      buildBlock(block);
}

void Predicator::run() {
  for (Value operand : exit->getOperands())
    results.addArgument(operand.getType(), operand.getLoc());
  // It joins the region only at the end, so that its values are not taken for
  // the old ones.
  Region flat;
  Block &old = region.front(), *entry = builder.createBlock(&flat);
  for (BlockArgument argument : old.getArguments())
    current.map(argument,
                entry->addArgument(argument.getType(), argument.getLoc()));
  // A constant stays one only if no branch gives it.
  for (Operation &op : region.getOps())
    if (op.hasTrait<OpTrait::ConstantLike>())
      builder.clone(op, current);
  next = emit.constant(emit.getInt(32), 0);
  buildMembers(nullptr);
  Values operands = save(SmallVector<Value>(results.getArguments()));
  builder.clone(*exit)->setOperands(ArrayRef(operands).drop_front());
  region.takeBody(flat);
}

LogicalResult gpuatomic::predicateBlocks(Region &region,
                                         DominanceInfo &dominance) {
  Predicator predicator(region, dominance);
  if (!predicator.isReducible(dominance) || !predicator.everyLoopEnds())
    return failure();
  predicator.run();
  return success();
}
