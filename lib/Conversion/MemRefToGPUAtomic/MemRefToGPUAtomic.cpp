//===- MemRefToGPUAtomic.cpp - Raising memref's atomics -------------------===//

#include "gpuatomic/Conversion/MemRefToGPUAtomic.h"

#include "IR/HostCode.h"
#include "IR/Marks.h"
#include "Transforms/Prepare/Assume.h"
#include "gpuatomic/Conversion/Passes.h"
#include "gpuatomic/IR/Ops.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace gpuatomic {
#define GEN_PASS_DEF_CONVERTMEMREFTOGPUATOMICPASS
#include "gpuatomic/Conversion/Passes.h.inc"
} // namespace gpuatomic

using namespace mlir;
using namespace gpuatomic;

template <typename OpT>
static Cell getCell(OpT op) {
  return Cell(op.getMemref(), op.getIndices(), Scope::Device,
              op->hasAttr(relaxedMark) ? Order::Relaxed : Order::AcqRel);
}

static void passMarksOn(Operation *from, Operation *to) {
  AssumePassOptions options;
  options.reassociate = from->hasAttr(reassociateMark);
  options.reproducible = from->hasAttr(reproducibleMark);
  assume(to, options);
}

static LogicalResult raiseModify(memref::AtomicRMWOp op,
                                 PatternRewriter &rewriter) {
  std::optional<Kind> kind = symbolizeKind(arith::stringifyEnum(op.getKind()));
  if (!kind)
    return rewriter.notifyMatchFailure(op, "no kind has this name");
  auto modify = ModifyOp::create(rewriter, op.getLoc(), *kind, op.getValue(),
                                 getCell(op));
  passMarksOn(op, modify);
  rewriter.replaceOp(op, modify);
  return success();
}

static LogicalResult raiseUpdate(memref::GenericAtomicRMWOp op,
                                 PatternRewriter &rewriter) {
  Block &body = op.getAtomicBody().front();
  auto compute = [&](Value current) {
    IRMapping mapping;
    mapping.map(op.getCurrentValue(), current);
    for (Operation &inner : body.without_terminator())
      rewriter.clone(inner, mapping);
    return mapping.lookupOrDefault(body.getTerminator()->getOperand(0));
  };
  auto update = UpdateOp::create(rewriter, op.getLoc(), op.getType(),
                                 getCell(op), compute);
  passMarksOn(op, update);
  rewriter.replaceOp(op, update);
  return success();
}

void gpuatomic::populateMemRefToGPUAtomicPatterns(RewritePatternSet &patterns) {
  patterns.add(raiseModify);
  patterns.add(raiseUpdate);
}

namespace {
struct ConvertMemRefToGPUAtomic
    : gpuatomic::impl::ConvertMemRefToGPUAtomicPassBase<
          ConvertMemRefToGPUAtomic> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    populateMemRefToGPUAtomicPatterns(patterns);
    HostCode host(getOperation());
    SmallVector<Operation *> atomics;
    getOperation()->walk([&](Operation *op) {
      if (isa<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(op) &&
          !host.contains(op))
        atomics.push_back(op);
    });
    if (failed(applyOpPatternsGreedily(
            atomics, std::move(patterns),
            GreedyRewriteConfig()
                .setStrictness(GreedyRewriteStrictness::ExistingOps)
                .enableFolding(false))))
      signalPassFailure();
  }
};
} // namespace
