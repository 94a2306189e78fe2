//===- Reconvergence.cpp - Leads idle threads past some ops ---------------===//

#include "Transforms/Contention/Reconvergence.h"

#include "Transforms/Emitter.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace gpuatomic;

/// Moves what `block` has before `end` to a branch of its own under `isTaken`.
/// That gives on the values that are needed later and `also`, or zeros if it is
/// not taken.
static void splitOff(Emitter &emit, Block &block, Operation *end, Value isTaken,
                     Value &also) {
  auto head = llvm::to_vector(llvm::make_pointer_range(
      llvm::make_range(block.begin(), end->getIterator())));
  auto isLater = [&](OpOperand &use) {
    Operation *user = block.findAncestorOpInBlock(*use.getOwner());
    return user && !user->isBeforeInBlock(end);
  };
  Emitter::Values live;
  for (Operation *op : head)
    for (Value result : op->getResults())
      if (!op->hasTrait<OpTrait::ConstantLike>() &&
          (llvm::any_of(result.getUses(), isLater) || result == also))
        live.push_back(result);

  auto branch = emit.create<scf::IfOp>(ValueRange(live).getTypes(), isTaken,
                                       /*addThenBlock=*/true,
                                       /*addElseBlock=*/true);
  for (Operation *op : head)
    if (op->hasTrait<OpTrait::ConstantLike>())
      op->moveBefore(branch);
    else
      op->moveBefore(branch.thenBlock(), branch.thenBlock()->end());
  for (auto [inner, outer] : llvm::zip(live, branch.getResults())) {
    inner.replaceUsesWithIf(outer, [&](OpOperand &use) {
      return !branch->isAncestor(use.getOwner());
    });
    if (also == inner)
      also = outer;
  }

  OpBuilder::InsertionGuard guard(emit.builder);
  emit.builder.setInsertionPointToEnd(branch.thenBlock());
  emit.create<scf::YieldOp>(live);
  emit.builder.setInsertionPointToEnd(branch.elseBlock());
  emit.create<scf::YieldOp>(llvm::map_to_vector(live, [&](Value value) {
    return emit.constant(emit.builder.getZeroAttr(value.getType()));
  }));
}

Value gpuatomic::reconverge(ArrayRef<Operation *> ops) {
  Operation *first = ops.front();
  OpBuilder builder(first);
  Emitter emit(builder, first->getLoc());
  Value isActive = emit.boolean(true);
  while (auto branch = dyn_cast<scf::IfOp>(first->getParentOp())) {
    builder.setInsertionPoint(branch);
    Value isTaken = branch.getCondition();
    if (first->getBlock() != branch.thenBlock())
      isTaken = emit.bitNot(isTaken);
    splitOff(emit, *first->getBlock(), first, isTaken, isActive);
    isActive = emit.bitAnd(isTaken, isActive);
    for (Operation *op : ops)
      op->moveBefore(branch);
  }
  return isActive;
}
