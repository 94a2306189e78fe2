//===- Assertions.cpp - Assertions where a kernel cannot abort ------------===//
//
// A thread that has failed still meets the others at barriers, so that none of
// them waits for ever. Only its loads, stores and loops are skipped.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Ordinary/Ordinary.h"

#include "IR/Collect.h"
#include "Transforms/Collectives/Collectives.h"
#include "Transforms/Launch.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;
using namespace gpuatomic;

namespace {
class AssertionExpander {
public:
  explicit AssertionExpander(gpu::GPUFuncOp kernel);

  /// `mayHaveFailed` is for the start of the block, and is updated to its end.
  void visit(Block &block, bool &mayHaveFailed);

  SmallVector<Attribute> messages;

private:
  Value isAlive() { return emit.create<memref::LoadOp>(alive, ValueRange()); }
  void report(cf::AssertOp op);
  void guard(Operation *op);

  IRRewriter rewriter;
  Emitter emit;
  Value status, alive;
  /// The ops that hold an assertion, and those that every thread must reach.
  DenseSet<Operation *> asserting, shared;
};
} // namespace

static void addWithAncestors(Operation *op, DenseSet<Operation *> &set) {
  while (op && set.insert(op).second)
    op = op->getParentOp();
}

AssertionExpander::AssertionExpander(gpu::GPUFuncOp kernel)
    : rewriter(kernel), emit(rewriter, kernel.getLoc()) {
  status = appendArgument(kernel, MemRefType::get(1, emit.getInt(32)),
                          scratchAttrName, 1);
  rewriter.setInsertionPointToStart(&kernel.front());
  alive = emit.create<memref::AllocaOp>(MemRefType::get({}, emit.getInt(1)));
  emit.create<memref::StoreOp>(emit.boolean(true), alive, ValueRange());
  kernel.walk([&](Operation *op) {
    if (isa<cf::AssertOp>(op))
      addWithAncestors(op, asserting);
    if (isa<gpu::BarrierOp, ActiveLanesOp, BallotOp, ShuffleOp, MatchOp>(op) ||
        isCollective(op))
      addWithAncestors(op, shared);
  });
}

void AssertionExpander::report(cf::AssertOp op) {
  std::string message = op.getMsg().str();
  if (auto place = op.getLoc()->findInstanceOf<FileLineColLoc>())
    message = (place.getFilename().getValue() + ":" + Twine(place.getLine()) +
               ":" + Twine(place.getColumn()) + ": " + message)
                  .str();
  messages.push_back(rewriter.getStringAttr(message));
  rewriter.setInsertionPoint(op);
  Value fails = emit.bitNot(op.getArg());
  emit.ifThen(emit.select(isAlive(), fails, int64_t(0)), [&] {
    Value number = emit.constant(emit.getInt(32), messages.size());
    emit.create<StoreOp>(number, Cell(status, emit.index(0)));
    emit.create<memref::StoreOp>(emit.boolean(false), alive, ValueRange());
  });
  rewriter.eraseOp(op);
}

void AssertionExpander::guard(Operation *op) {
  rewriter.setInsertionPointAfter(op);
  // A result that had no use gets none, so that its atomic can be cheaper.
  ValueRange used = op->use_empty() ? ValueRange() : op->getResults();
  auto getFiller = [&](Value result) -> Value {
    if (TypedAttr zero = rewriter.getZeroAttr(result.getType()))
      return emit.constant(zero);
    return emit.create<ub::PoisonOp>(result.getType());
  };
  Emitter::Values results = emit.ifElse(
      isAlive(),
      [&] {
        op->moveBefore(rewriter.getBlock(), rewriter.getInsertionPoint());
        return Emitter::Values(used);
      },
      [&] { return llvm::map_to_vector<4>(used, getFiller); });
  for (auto [old, result] : llvm::zip(used, results))
    old.replaceAllUsesExcept(result, op->getNextNode());
}

/// Tells whether `op` may do harm with the operands that an assertion rules
/// out.
static bool needsGuard(Operation *op) {
  return !isa<memref::AllocaOp, memref::AllocOp, LLVM::AllocaOp>(op) &&
         (!isMemoryEffectFree(op) || isa<LoopLikeOpInterface>(op));
}

void AssertionExpander::visit(Block &block, bool &mayHaveFailed) {
  for (Operation &op : llvm::make_early_inc_range(block.without_terminator())) {
    emit.loc = op.getLoc();
    if (auto assertion = dyn_cast<cf::AssertOp>(op)) {
      report(assertion);
      mayHaveFailed = true;
    } else if (asserting.contains(&op) || shared.contains(&op)) {
      mayHaveFailed |= isa<LoopLikeOpInterface>(op) && asserting.contains(&op);
      for (Region &region : op.getRegions())
        for (Block &inner : region)
          visit(inner, mayHaveFailed);
    } else if (mayHaveFailed && needsGuard(&op)) {
      guard(&op);
    }
  }
  // A loop that waits for memory would never see it change.
  auto condition = dyn_cast<scf::ConditionOp>(block.getTerminator());
  if (condition && mayHaveFailed &&
      !shared.contains(condition->getParentOp())) {
    rewriter.setInsertionPoint(condition);
    condition.getConditionMutable().set(
        emit.select(isAlive(), condition.getCondition(), int64_t(0)));
  }
}

void gpuatomic::expandAssertions(gpu::GPUFuncOp kernel) {
  if (collect<cf::AssertOp>(kernel).empty())
    return;
  AssertionExpander expander(kernel);
  bool mayHaveFailed = false;
  expander.visit(kernel.front(), mayHaveFailed);
  kernel->setAttr(assertionsAttrName,
                  ArrayAttr::get(kernel.getContext(), expander.messages));
}
