//===- Simplify.cpp - Many ops in terms of a few --------------------------===//

#include "Transforms/Prepare/Simplify.h"

#include "Transforms/Emitter.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SCF/Transforms/Transforms.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace gpuatomic;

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

template <typename From, typename To>
static LogicalResult respellCast(From op, PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<To>(op, op.getType(), op.getInput());
  return success();
}

/// One thread runs these loops, so their rounds may as well come in order.
static LogicalResult serializeParallel(scf::ParallelOp op,
                                       PatternRewriter &rewriter) {
  return success(op.getNumResults() == 0 &&
                 succeeded(scf::parallelForToNestedFors(rewriter, op)));
}

static LogicalResult serializeForall(scf::ForallOp op,
                                     PatternRewriter &rewriter) {
  return success(op.getNumResults() == 0 && !op.getMapping() &&
                 succeeded(scf::forallToForLoop(rewriter, op)));
}

static void copyFrom(Emitter &emit, memref::CopyOp op,
                     SmallVector<Value> indices) {
  Value source = op.getSource();
  int64_t dimension = indices.size();
  if (dimension == cast<MemRefType>(source.getType()).getRank()) {
    emit.create<memref::StoreOp>(emit.create<memref::LoadOp>(source, indices),
                                 op.getTarget(), indices);
    return;
  }
  Value size = emit.fold<memref::DimOp>(source, dimension);
  indices.emplace_back();
  emit.forEach(int64_t(0), size, 1, [&](Value index) {
    indices.back() = index;
    copyFrom(emit, op, indices);
  });
}

static LogicalResult expandCopy(memref::CopyOp op, PatternRewriter &rewriter) {
  if (!llvm::all_of(op->getOperandTypes(), llvm::IsaPred<MemRefType>))
    return failure();
  Emitter emit(rewriter, op.getLoc());
  copyFrom(emit, op, {});
  rewriter.eraseOp(op);
  return success();
}

static LogicalResult expandSinCos(math::SincosOp op,
                                  PatternRewriter &rewriter) {
  Emitter emit(rewriter, op.getLoc());
  Value sine = emit.create<math::SinOp>(op.getOperand());
  rewriter.replaceOp(op, {sine, emit.create<math::CosOp>(op.getOperand())});
  return success();
}

/// By squaring. A negative power is 0, unless it is one of 1 or -1.
static LogicalResult expandPower(math::IPowIOp op, PatternRewriter &rewriter) {
  if (!op.getType().isInteger())
    return failure();
  Emitter emit(rewriter, op.getLoc());
  Value base = op.getLhs(), exponent = op.getRhs();
  Value power = emit.whileDo(
      {emit.constant(op.getType(), 1), base, exponent},
      [&](ValueRange state) { return emit.ne(state[2], 0); },
      [&](Emitter::Values &state) {
        Value factor =
            emit.select(emit.ne(emit.bitAnd(state[2], 1), 0), state[1], 1);
        state = {emit.mul(state[0], factor), emit.mul(state[1], state[1]),
                 emit.shr(state[2], 1)};
      })[0];
  Value isLarge = emit.lt(2, emit.add(base, 1));
  Value vanishes = emit.bitAnd(emit.ltSigned(exponent, 0), isLarge);
  rewriter.replaceOp(op, emit.select(vanishes, int64_t(0), power));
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

LogicalResult gpuatomic::simplify(Operation *root) {
  MLIRContext *context = root->getContext();
  RewritePatternSet patterns(context);
  populateAffineToStdConversionPatterns(patterns);
  populateAffineToVectorConversionPatterns(patterns);
  affine::populateAffineExpandIndexOpsPatterns(patterns);
  scf::ExecuteRegionOp::getCanonicalizationPatterns(patterns, context);
  memref::populateExpandOpsPatterns(patterns);
  math::populateExpansionPatterns(patterns, {"clampf"});
  patterns.add(serializeParallel);
  patterns.add(serializeForall);
  patterns.add(expandCopy);
  patterns.add(expandSinCos);
  patterns.add(expandPower);
  patterns.add(formGlobalId);
  patterns.add(dropDefaultRounding);
  patterns.add(respell<index::AddOp, arith::AddIOp>);
  patterns.add(respell<index::SubOp, arith::SubIOp>);
  patterns.add(respell<index::MulOp, arith::MulIOp>);
  patterns.add(respell<index::DivUOp, arith::DivUIOp>);
  patterns.add(respell<index::RemUOp, arith::RemUIOp>);
  patterns.add(respell<index::DivSOp, arith::DivSIOp>);
  patterns.add(respell<index::RemSOp, arith::RemSIOp>);
  patterns.add(respell<index::CeilDivUOp, arith::CeilDivUIOp>);
  patterns.add(respell<index::CeilDivSOp, arith::CeilDivSIOp>);
  patterns.add(respell<index::FloorDivSOp, arith::FloorDivSIOp>);
  patterns.add(respell<index::MinUOp, arith::MinUIOp>);
  patterns.add(respell<index::MinSOp, arith::MinSIOp>);
  patterns.add(respell<index::MaxUOp, arith::MaxUIOp>);
  patterns.add(respell<index::MaxSOp, arith::MaxSIOp>);
  patterns.add(respellCast<index::CastSOp, arith::IndexCastOp>);
  patterns.add(respellCast<index::CastUOp, arith::IndexCastUIOp>);
  return applyPatternsGreedily(root, std::move(patterns));
}
