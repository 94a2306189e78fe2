//===- Assume.cpp - Writes the user's permissions onto the ops ------------===//

#include "Transforms/Prepare/Assume.h"

#include "Analysis/Summarize.h"
#include "gpuatomic/IR/Ops.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/TypeUtilities.h"

namespace gpuatomic {
#define GEN_PASS_DEF_ASSUMEPASS
#include "gpuatomic/Transforms/Passes.h.inc"
} // namespace gpuatomic

using namespace mlir;
using namespace gpuatomic;

static void permit(ModifyOp op, const AssumePassOptions &options) {
  Kind kind = op.getKind();
  if (kind != Kind::AddF && kind != Kind::SubF && kind != Kind::MulF)
    return;
  if (options.reassociate)
    op.setFastmath(op.getFastmath() | arith::FastMathFlags::reassoc);
  if (options.reproducible)
    op.setReproducible(true);
}

/// The cell itself may be the bits of floats.
static bool computesFloats(UpdateOp update) {
  return update
      .walk([](Operation *op) {
        bool givesFloat = llvm::any_of(op->getResultTypes(), [](Type type) {
          return isa<FloatType, ComplexType>(getElementTypeOrSelf(type));
        });
        return givesFloat ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

void gpuatomic::assume(Operation *root, const AssumePassOptions &options) {
  root->walk([&](AccessOp op) {
    if (options.relaxed) {
      op.setOrder(Order::Relaxed);
      if (auto exchange = dyn_cast<CompareExchangeOp>(*op))
        exchange.removeFailureAttr();
    }
    if (auto modify = dyn_cast<ModifyOp>(*op))
      permit(modify, options);
    else if (auto update = dyn_cast<UpdateOp>(*op))
      update.setReproducible(update.getReproducible() ||
                             (options.reproducible && computesFloats(update)));
  });
  if (options.disjoint)
    root->walk([](gpu::GPUFuncOp kernel) {
      kernel->setAttr(disjointAttrName, UnitAttr::get(kernel.getContext()));
    });
}

namespace {
struct Assume : gpuatomic::impl::AssumePassBase<Assume> {
  using Base::Base;

  void runOnOperation() override {
    assume(getOperation(), {reassociate, relaxed, reproducible, disjoint});
  }
};
} // namespace
