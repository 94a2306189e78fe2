//===- ReduceWithAtomics.cpp - A parallel loop's results in cells ---------===//

#include "Transforms/Emitter.h"
#include "Transforms/PassDetail.h"
#include "gpuatomic/Transforms/Passes.h"
#include "mlir/Dialect/GPU/Transforms/ParallelLoopMapper.h"
#include "mlir/IR/IRMapping.h"

namespace gpuatomic {
#define GEN_PASS_DEF_REDUCEWITHATOMICSPASS
#include "gpuatomic/Transforms/Passes.h.inc"
} // namespace gpuatomic

using namespace mlir;
using namespace gpuatomic;

/// The kind of a region that only combines its two arguments, in either order.
static std::optional<Kind> findKind(Block &region) {
  Operation *op = region.getTerminator()->getOperand(0).getDefiningOp();
  if (!op || !isa_and_nonnull<arith::ArithDialect>(op->getDialect()) ||
      !op->hasTrait<OpTrait::IsCommutative>() ||
      !llvm::all_of(region.getArguments(), [&](Value argument) {
        return llvm::is_contained(op->getOperands(), argument);
      }))
    return std::nullopt;
  StringRef name = op->getName().stripDialect();
  // The dialect says `maxs` for `maxsi`.
  return symbolizeKind(
      name.ends_with("si") || name.ends_with("ui") ? name.drop_back() : name);
}

static void accumulate(Emitter &emit, Value term, Block &region,
                       const Cell &cell) {
  if (std::optional<Kind> kind = findKind(region)) {
    auto modify = emit.create<ModifyOp>(*kind, term, cell);
    if (kind == Kind::AddF || kind == Kind::MulF)
      modify.setFastmath(arith::FastMathFlags::reassoc);
    return;
  }
  emit.create<UpdateOp>(term.getType(), cell, [&](Value current) {
    IRMapping mapping;
    mapping.map(region.getArguments(), ValueRange{current, term});
    for (Operation &op : region.without_terminator())
      emit.builder.clone(op, mapping);
    return mapping.lookupOrDefault(region.getTerminator()->getOperand(0));
  });
}

static LogicalResult rewrite(scf::ParallelOp loop) {
  for (Type type : loop.getResultTypes())
    if (!type.isIntOrIndexOrFloat() || !isAtomicType(type))
      return emitError(loop.getLoc())
             << "no atomic can reduce " << type << "; reduce scalars";
  IRRewriter rewriter(loop);
  Emitter emit(rewriter, loop.getLoc());
  auto copy = [&](Value to, Value from) {
    emit.create<gpu::MemcpyOp>(Type(), ValueRange(), to, from);
  };

  SmallVector<Value> onHost, cells, results;
  for (Value first : loop.getInitVals()) {
    auto type = MemRefType::get({}, first.getType());
    onHost.push_back(emit.create<memref::AllocOp>(type));
    emit.create<memref::StoreOp>(first, onHost.back(), ValueRange());
    cells.push_back(emit.create<gpu::AllocOp>(type, Type(), ValueRange(),
                                              ValueRange(), ValueRange())
                        .getMemref());
    copy(cells.back(), onHost.back());
  }

  auto plain = emit.create<scf::ParallelOp>(
      loop.getLowerBound(), loop.getUpperBound(), loop.getStep());
  plain->setDiscardableAttrs(loop->getDiscardableAttrDictionary());
  auto reduce = cast<scf::ReduceOp>(loop.getBody()->getTerminator());
  rewriter.inlineBlockBefore(loop.getBody(), plain.getBody()->getTerminator(),
                             plain.getInductionVars());
  rewriter.setInsertionPoint(reduce);
  for (auto [term, region, cell] :
       llvm::zip(reduce.getOperands(), reduce.getReductions(), cells))
    accumulate(emit, term, region.front(), Cell(cell));
  rewriter.eraseOp(reduce);

  rewriter.setInsertionPoint(loop);
  for (auto [host, cell] : llvm::zip(onHost, cells)) {
    copy(host, cell);
    results.push_back(emit.create<memref::LoadOp>(host, ValueRange()));
    emit.create<gpu::DeallocOp>(Type(), ValueRange(), cell);
    emit.create<memref::DeallocOp>(host);
  }
  rewriter.replaceOp(loop, results);
  return success();
}

namespace {
struct ReduceWithAtomics
    : gpuatomic::impl::ReduceWithAtomicsPassBase<ReduceWithAtomics> {
  using Base::Base;

  void runOnOperation() override {
    for (auto loop : collect<scf::ParallelOp>(getOperation())) {
      if (loop.getNumResults() == 0 || isInKernel(loop) ||
          loop->getParentOfType<scf::ParallelOp>() ||
          (mappedOnly && !loop->hasAttr(gpu::getMappingAttrName())))
        continue;
      numReductions += loop.getNumResults();
      if (failed(rewrite(loop)))
        signalPassFailure();
    }
  }
};
} // namespace
