//===- Simplify.cpp - Many ops in terms of a few --------------------------===//

#include "Transforms/Prepare/Simplify.h"

#include "Transforms/Emitter.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SCF/Transforms/Transforms.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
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
  return rewriter.notifyMatchFailure(op, "is not a thread's global id");
}

/// Converts the index dialect's arithmetic to `arith`, which the analyses read.
template <typename From, typename To>
static LogicalResult convertBinary(From op, PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<To>(op, op.getLhs(), op.getRhs());
  return success();
}

template <typename From, typename To>
static LogicalResult convertCast(From op, PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<To>(op, op.getType(), op.getInput());
  return success();
}

/// Copies the ops of `block` to where the emitter is, and gives the operands of
/// its terminator.
static Emitter::Values inlineBlock(Emitter &emit, Block &block,
                                   ValueRange arguments) {
  IRMapping mapping;
  mapping.map(block.getArguments(), arguments);
  for (Operation &op : block.without_terminator())
    emit.builder.clone(op, mapping);
  return llvm::map_to_vector<4>(
      block.getTerminator()->getOperands(),
      [&](Value value) { return mapping.lookupOrDefault(value); });
}

static Emitter::Values buildRounds(Emitter &emit, scf::ParallelOp op,
                                   Emitter::Values counters,
                                   ValueRange totals) {
  if (size_t i = counters.size(); i < op.getNumLoops()) {
    counters.emplace_back();
    return emit.forEach(op.getLowerBound()[i], op.getUpperBound()[i],
                        op.getStep()[i], totals,
                        [&](Value counter, ValueRange state) {
                          counters.back() = counter;
                          return buildRounds(emit, op, counters, state);
                        });
  }
  Emitter::Values terms = inlineBlock(emit, *op.getBody(), counters);
  for (auto [term, total, reduction] :
       llvm::zip(terms, totals, op.getBody()->getTerminator()->getRegions()))
    term = inlineBlock(emit, reduction.front(), {total, term})[0];
  return terms;
}

/// One thread runs these loops, so their rounds may as well come in order.
static LogicalResult serializeParallel(scf::ParallelOp op,
                                       PatternRewriter &rewriter) {
  Emitter emit(rewriter, op.getLoc());
  rewriter.replaceOp(op, buildRounds(emit, op, {}, op.getInitVals()));
  return success();
}

/// A kernel's allocations all last as long as their function.
static LogicalResult dissolveScope(memref::AllocaScopeOp op,
                                   PatternRewriter &rewriter) {
  Emitter emit(rewriter, op.getLoc());
  rewriter.replaceOp(op, inlineBlock(emit, op.getBodyRegion().front(), {}));
  return success();
}

static LogicalResult allowInlining(scf::ExecuteRegionOp op,
                                   PatternRewriter &rewriter) {
  if (!op.getNoInline())
    return rewriter.notifyMatchFailure(op, "may be inlined already");
  rewriter.modifyOpInPlace(op, [&] { op.setNoInline(false); });
  return success();
}

static LogicalResult serializeForall(scf::ForallOp op,
                                     PatternRewriter &rewriter) {
  if (op.getNumResults() != 0 || op.getMapping())
    return rewriter.notifyMatchFailure(op, "has results or a mapping");
  return scf::forallToForLoop(rewriter, op);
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
    return rewriter.notifyMatchFailure(op, "has an unranked memref");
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

/// Removes what upstream's folders and conversions get wrong.
static void avoidUpstreamBugs(Operation *op) {
  // A fold of two of these keeps the promise of one for both.
  if (auto truncation = dyn_cast<arith::TruncIOp>(op))
    truncation.setOverflowFlags(arith::IntegerOverflowFlags::none);
  // The translation to LLVM IR stops at the flags.
  if (isa<arith::ExtFOp, arith::TruncFOp>(op))
    op->removeAttr("fastmath");
  // The folder takes its operands to have a dimension.
  if (auto shuffle = dyn_cast<vector::ShuffleOp>(op);
      shuffle && shuffle.getV1VectorType().getRank() == 0) {
    OpBuilder builder(op);
    auto type = VectorType::get(1, shuffle.getType().getElementType());
    for (OpOperand &operand : op->getOpOperands())
      operand.set(vector::BroadcastOp::create(builder, op->getLoc(), type,
                                              operand.get()));
  }
}

LogicalResult gpuatomic::simplify(Operation *root) {
  root->walk(avoidUpstreamBugs);
  MLIRContext *context = root->getContext();
  RewritePatternSet patterns(context);
  populateAffineToStdConversionPatterns(patterns);
  populateAffineToVectorConversionPatterns(patterns);
  affine::populateAffineExpandIndexOpsPatterns(patterns);
  scf::ExecuteRegionOp::getCanonicalizationPatterns(patterns, context);
  memref::populateExpandOpsPatterns(patterns);
  patterns.add(serializeParallel);
  patterns.add(serializeForall);
  patterns.add(dissolveScope);
  patterns.add(allowInlining);
  patterns.add(expandCopy);
  patterns.add(expandSinCos);
  patterns.add(formGlobalId);
  patterns.add(convertBinary<index::AddOp, arith::AddIOp>);
  patterns.add(convertBinary<index::SubOp, arith::SubIOp>);
  patterns.add(convertBinary<index::MulOp, arith::MulIOp>);
  patterns.add(convertBinary<index::DivUOp, arith::DivUIOp>);
  patterns.add(convertBinary<index::RemUOp, arith::RemUIOp>);
  patterns.add(convertBinary<index::DivSOp, arith::DivSIOp>);
  patterns.add(convertBinary<index::RemSOp, arith::RemSIOp>);
  patterns.add(convertBinary<index::CeilDivUOp, arith::CeilDivUIOp>);
  patterns.add(convertBinary<index::CeilDivSOp, arith::CeilDivSIOp>);
  patterns.add(convertBinary<index::FloorDivSOp, arith::FloorDivSIOp>);
  patterns.add(convertBinary<index::MinUOp, arith::MinUIOp>);
  patterns.add(convertBinary<index::MinSOp, arith::MinSIOp>);
  patterns.add(convertBinary<index::MaxUOp, arith::MaxUIOp>);
  patterns.add(convertBinary<index::MaxSOp, arith::MaxSIOp>);
  patterns.add(convertCast<index::CastSOp, arith::IndexCastOp>);
  patterns.add(convertCast<index::CastUOp, arith::IndexCastUIOp>);
  return applyPatternsGreedily(root, std::move(patterns));
}
