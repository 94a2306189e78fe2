//===- PrepareKernels.cpp - The form that the other passes read -----------===//

#include "Transforms/PassDetail.h"
#include "Transforms/Prepare/Inliner.h"
#include "Transforms/Prepare/StructureControlFlow.h"
#include "gpuatomic/Analysis/Spaces.h"
#include "gpuatomic/Transforms/Passes.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace gpuatomic {
#define GEN_PASS_DEF_PREPAREKERNELSPASS
#include "gpuatomic/Transforms/Passes.h.inc"
} // namespace gpuatomic

using namespace mlir;
using namespace gpuatomic;

/// Refuses a cast to a named space of what is known to be in another.
static LogicalResult checkSpaceCast(Operation *op) {
  if (!isa<memref::MemorySpaceCastOp, LLVM::AddrSpaceCastOp>(op))
    return success();
  std::optional<Space> to = getDeclaredSpace(op->getResult(0).getType());
  SpaceSet from = getSpaces(op->getOperand(0));
  if (!to || to == Space::Generic || from.contains(*to))
    return success();
  InFlightDiagnostic error = emitError(op->getLoc())
                             << "cannot cast from "
                             << stringifyEnum(from.summarize()) << " memory to "
                             << stringifyEnum(*to) << " memory";
  error.attachNote()
      << "cast to generic memory, which has no space in its type, "
         "to use one piece of code for both";
  return error;
}

/// Rewrites `block_id * block_dim + thread_id` as `global_id`.
static LogicalResult formGlobalId(arith::AddIOp op, PatternRewriter &rewriter) {
  for (unsigned side : {0, 1}) {
    auto thread = op->getOperand(side).getDefiningOp<gpu::ThreadIdOp>();
    auto product = op->getOperand(1 - side).getDefiningOp<arith::MulIOp>();
    if (!thread || !product)
      continue;
    for (unsigned factor : {0, 1}) {
      auto id = product->getOperand(factor).getDefiningOp<gpu::BlockIdOp>();
      auto size =
          product->getOperand(1 - factor).getDefiningOp<gpu::BlockDimOp>();
      if (id && size && id.getDimension() == thread.getDimension() &&
          size.getDimension() == thread.getDimension()) {
        rewriter.replaceOpWithNewOp<gpu::GlobalIdOp>(op, thread.getDimension());
        return success();
      }
    }
  }
  return failure();
}

/// Spells the index dialect's arithmetic in `arith`, which the analyses read.
template <typename From, typename To>
static LogicalResult respell(From op, PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<To>(op, op.getLhs(), op.getRhs());
  return success();
}

/// A rounding mode, even the default one, makes LLVM use a constrained
/// intrinsic, which NVPTX does not have for every type.
static LogicalResult dropDefaultRounding(arith::TruncFOp op,
                                         PatternRewriter &rewriter) {
  if (op.getRoundingmode() != arith::RoundingMode::to_nearest_even)
    return failure();
  rewriter.modifyOpInPlace(op, [&] { op.removeRoundingmodeAttr(); });
  return success();
}

static LogicalResult simplify(Operation *root) {
  MLIRContext *context = root->getContext();
  RewritePatternSet patterns(context);
  populateAffineToStdConversionPatterns(patterns);
  populateAffineToVectorConversionPatterns(patterns);
  affine::populateAffineExpandIndexOpsPatterns(patterns);
  scf::ExecuteRegionOp::getCanonicalizationPatterns(patterns, context);
  patterns.add(formGlobalId);
  patterns.add(dropDefaultRounding);
  patterns.add(respell<index::AddOp, arith::AddIOp>);
  patterns.add(respell<index::SubOp, arith::SubIOp>);
  patterns.add(respell<index::MulOp, arith::MulIOp>);
  patterns.add(respell<index::DivUOp, arith::DivUIOp>);
  patterns.add(respell<index::RemUOp, arith::RemUIOp>);
  return applyPatternsGreedily(root, std::move(patterns));
}

namespace {
struct PrepareKernels
    : TargetPass<gpuatomic::impl::PrepareKernelsPassBase<PrepareKernels>> {
  using TargetPass::TargetPass;

  LogicalResult prepare(gpu::GPUModuleOp module, const Target &target) {
    if (failed(structureControlFlow(module)) ||
        failed(inlineHelpers(module, inlineAll || !target.hasGenericPointers)))
      return failure();

    bool castsAreValid = true;
    module.walk(
        [&](Operation *op) { castsAreValid &= succeeded(checkSpaceCast(op)); });
    return success(castsAreValid && succeeded(simplify(module)));
  }

  LogicalResult run(const TargetLookup &targets) override {
    return forEach<gpu::GPUModuleOp>(
        targets, [&](gpu::GPUModuleOp module, const Target &target) {
          return prepare(module, target);
        });
  }
};
} // namespace
