//===- MemRefToGPUAtomic.cpp - Raising memref's atomics -------------------===//

#include "gpuatomic/Conversion/MemRefToGPUAtomic.h"

#include "gpuatomic/Conversion/Passes.h"
#include "gpuatomic/IR/Ops.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace gpuatomic {
#define GEN_PASS_DEF_CONVERTMEMREFTOGPUATOMICPASS
#include "gpuatomic/Conversion/Passes.h.inc"
} // namespace gpuatomic

using namespace mlir;
using namespace gpuatomic;

template <typename OpT>
static Cell getCell(OpT op) {
  return Cell(op.getMemref(), op.getIndices(), Scope::Device, Order::AcqRel);
}

static LogicalResult raiseModify(memref::AtomicRMWOp op,
                                 PatternRewriter &rewriter) {
  std::optional<Kind> kind = symbolizeKind(arith::stringifyEnum(op.getKind()));
  if (!kind)
    return rewriter.notifyMatchFailure(op, "no kind has this name");
  rewriter.replaceOpWithNewOp<ModifyOp>(op, *kind, op.getValue(), getCell(op));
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
  rewriter.replaceOpWithNewOp<UpdateOp>(op, op.getType(), getCell(op), compute);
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
    walkAndApplyPatterns(getOperation(), std::move(patterns));
  }
};
} // namespace
