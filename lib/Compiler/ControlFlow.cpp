//===- ControlFlow.cpp - From scf to branches, in linear time -------------===//

#include "Compiler/ControlFlow.h"

#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Rewrite/PatternApplicator.h"

using namespace mlir;

namespace {
/// Applies upstream's patterns from the end of each block.
struct LowerSCFBackwards : PassWrapper<LowerSCFBackwards, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LowerSCFBackwards)

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<cf::ControlFlowDialect>();
  }

  void runOnOperation() override {
    RewritePatternSet set(&getContext());
    populateSCFToControlFlowConversionPatterns(set);
    FrozenRewritePatternSet patterns(std::move(set));
    PatternApplicator applicator(patterns);
    applicator.applyDefaultCostModel();

    SmallVector<Operation *> ops;
    getOperation()->walk<WalkOrder::PreOrder, ReverseIterator>(
        [&](Operation *op) {
          if (isa<scf::IfOp, scf::ForOp, scf::WhileOp>(op))
            ops.push_back(op);
        });
    PatternRewriter rewriter(&getContext());
    for (Operation *op : ops)
      (void)applicator.matchAndRewrite(op, rewriter);
  }
};
} // namespace

void gpuatomic::addSCFLowering(OpPassManager &pm) {
  pm.addPass(std::make_unique<LowerSCFBackwards>());
  // For the other ops, which only a caller's own IR has.
  pm.addPass(createSCFToControlFlowPass());
}
