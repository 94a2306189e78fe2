//===- Assume.cpp - Writes the user's permissions onto the ops ------------===//

#include "gpuatomic/IR/Ops.h"
#include "gpuatomic/Transforms/Passes.h"

namespace gpuatomic {
#define GEN_PASS_DEF_ASSUMEPASS
#include "gpuatomic/Transforms/Passes.h.inc"
} // namespace gpuatomic

using namespace mlir;
using namespace gpuatomic;

namespace {
struct Assume : gpuatomic::impl::AssumePassBase<Assume> {
  using Base::Base;

  void runOnOperation() override {
    getOperation()->walk([&](AccessOp op) {
      if (relaxed) {
        op.setOrder(Order::Relaxed);
        if (auto exchange = dyn_cast<CompareExchangeOp>(*op))
          exchange.removeFailureAttr();
      }
      if (auto modify = dyn_cast<ModifyOp>(*op))
        permit(modify);
      else if (auto update = dyn_cast<UpdateOp>(*op))
        update.setReproducible(
            update.getReproducible() ||
            (reproducible && !update.getType().isIntOrIndex()));
    });
  }

  void permit(ModifyOp op) {
    Kind kind = op.getKind();
    if (kind != Kind::AddF && kind != Kind::SubF && kind != Kind::MulF)
      return;
    if (reassociate)
      op.setFastmath(op.getFastmath() | arith::FastMathFlags::reassoc);
    if (reproducible)
      op.setReproducible(true);
  }
};
} // namespace
