//===- StructureControlFlow.cpp - Branches as scf -------------------------===//

#include "Transforms/Prepare/StructureControlFlow.h"

#include "Transforms/Emitter.h"
#include "Transforms/PassDetail.h"
#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace gpuatomic;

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

LogicalResult gpuatomic::structureControlFlow(Operation *root) {
  IRRewriter rewriter(root->getContext());
  for (Operation *op : collect<Operation *>(root)) {
    for (Region &region : op->getRegions()) {
      if (region.empty() || region.hasOneBlock())
        continue;
      (void)eraseUnreachableBlocks(rewriter, region);
      DominanceInfo dominance(op);
      LiftToSCF lift;
      if (failed(transformCFGToSCF(region, lift, dominance)))
        return failure();
    }
  }
  for (auto op : collect<scf::IndexSwitchOp>(root)) {
    rewriter.setInsertionPoint(op);
    Emitter emit(rewriter, op.getLoc());
    rewriter.replaceOp(op, buildCases(emit, op, 0));
  }
  return success();
}
