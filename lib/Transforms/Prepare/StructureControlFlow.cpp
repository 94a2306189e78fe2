//===- StructureControlFlow.cpp - Branches as scf -------------------------===//

#include "Transforms/Prepare/StructureControlFlow.h"

#include "Transforms/Emitter.h"
#include "Transforms/PassDetail.h"
#include "Transforms/Prepare/Predication.h"
#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace gpuatomic;

/// Each branch may become a level of nesting. Most passes, a validator and a
/// driver take time with the square of the depth, so more than this stay flat.
constexpr unsigned maxNestedLevels = 32;

namespace {
struct LiftToSCF : ControlFlowToSCFTransformation {
  FailureOr<Operation *> createUnreachableTerminator(Location loc, OpBuilder &,
                                                     Region &) override {
    return emitError(loc, "this loop has no way out, so the kernel would hang");
  }
};
} // namespace

/// Moves the ops of a case to where the emitter is, and gives what it yields.
static Emitter::Values moveCase(Emitter &emit, Region &region) {
  Block &block = region.front();
  Emitter::Values results = block.getTerminator()->getOperands();
  for (Operation &op : llvm::make_early_inc_range(block.without_terminator()))
    op.moveBefore(emit.builder.getBlock(), emit.builder.getInsertionPoint());
  return results;
}

static Emitter::Values buildCases(Emitter &emit, scf::IndexSwitchOp op,
                                  size_t first) {
  if (first == op.getCases().size())
    return moveCase(emit, op.getDefaultRegion());
  return emit.ifElse(
      emit.eq(op.getArg(), op.getCases()[first]),
      [&] { return moveCase(emit, op.getCaseRegions()[first]); },
      [&] { return buildCases(emit, op, first + 1); });
}

static Emitter::Values buildFlatCases(Emitter &emit, scf::IndexSwitchOp op) {
  auto results = llvm::map_to_vector<4>(op.getResultTypes(), [&](Type type) {
    return emit.create<ub::PoisonOp>(type).getResult();
  });
  auto runIf = [&](Value condition, Region &region) {
    results = emit.ifElse(
        condition, [&] { return moveCase(emit, region); },
        [&] { return results; });
  };
  Value isDefault = emit.boolean(true);
  for (auto [number, region] : llvm::zip(op.getCases(), op.getCaseRegions())) {
    runIf(emit.eq(op.getArg(), number), region);
    isDefault = emit.bitAnd(isDefault, emit.ne(op.getArg(), number));
  }
  runIf(isDefault, op.getDefaultRegion());
  return results;
}

/// Lifting joins only exits of one kind. What is never reached may as well
/// leave its region in the usual way.
static void leaveInstead(Operation *unreachable, RewriterBase &rewriter) {
  rewriter.setInsertionPoint(unreachable);
  auto poison = [&](TypeRange types) {
    return llvm::map_to_vector(types, [&](Type type) -> Value {
      return ub::PoisonOp::create(rewriter, unreachable->getLoc(), type);
    });
  };
  Operation *parent = unreachable->getParentOp();
  if (auto helper = dyn_cast<func::FuncOp>(parent))
    rewriter.replaceOpWithNewOp<func::ReturnOp>(
        unreachable, poison(helper.getResultTypes()));
  else if (auto kernel = dyn_cast<gpu::GPUFuncOp>(parent))
    rewriter.replaceOpWithNewOp<gpu::ReturnOp>(unreachable,
                                               poison(kernel.getResultTypes()));
  else if (isa<scf::ExecuteRegionOp>(parent))
    rewriter.replaceOpWithNewOp<scf::YieldOp>(unreachable,
                                              poison(parent->getResultTypes()));
}

/// Refuses a helper that does not end in one `return`, which inlining needs.
static LogicalResult checkExit(func::FuncOp helper) {
  for (Block &block : helper) {
    Operation *exit = block.getTerminator();
    if (exit->getNumSuccessors() == 0 && !isa<func::ReturnOp>(exit))
      return emitError(exit->getLoc())
             << "a helper can end only in func.return, or be unreachable";
  }
  return success();
}

LogicalResult gpuatomic::structureControlFlow(Operation *root) {
  IRRewriter rewriter(root->getContext());
  for (Operation *op : collect<Operation *>(root))
    if (isa<ub::UnreachableOp, LLVM::UnreachableOp>(op))
      leaveInstead(op, rewriter);
  for (auto helper : collect<func::FuncOp>(root))
    if (failed(checkExit(helper)))
      return failure();
  for (Operation *op : collect<Operation *>(root)) {
    for (Region &region : op->getRegions()) {
      if (region.empty() || region.hasOneBlock())
        continue;
      (void)eraseUnreachableBlocks(rewriter, region);
      DominanceInfo dominance(op);
      if (llvm::hasNItemsOrMore(region, maxNestedLevels) &&
          succeeded(predicateBlocks(region, dominance)))
        continue;
      LiftToSCF lift;
      if (failed(transformCFGToSCF(region, lift, dominance)))
        return failure();
    }
  }
  for (auto op : collect<scf::IndexSwitchOp>(root)) {
    rewriter.setInsertionPoint(op);
    Emitter emit(rewriter, op.getLoc());
    rewriter.replaceOp(op, op.getNumCases() < maxNestedLevels
                               ? buildCases(emit, op, 0)
                               : buildFlatCases(emit, op));
  }
  return success();
}
