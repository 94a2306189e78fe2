//===- AttachTarget.cpp - Names the target in the IR ----------------------===//

#include "Transforms/PassDetail.h"
#include "gpuatomic/Transforms/Passes.h"

namespace gpuatomic {
#define GEN_PASS_DEF_ATTACHTARGETPASS
#include "gpuatomic/Transforms/Passes.h.inc"
} // namespace gpuatomic

using namespace mlir;
using namespace gpuatomic;

namespace {
struct AttachTarget
    : TargetPass<gpuatomic::impl::AttachTargetPassBase<AttachTarget>> {
  using TargetPass::TargetPass;

  LogicalResult attachToRoot(const TargetLookup &targets) {
    const Target *target = targets.find(getOperation());
    if (target)
      getOperation()->setAttr(TargetAttr::attributeName,
                              TargetAttr::get(&getContext(), *target));
    return success(target != nullptr);
  }

  LogicalResult run(const TargetLookup &targets) override {
    auto attach = [&](Operation *op, const Target &target) {
      op->setAttr(TargetAttr::attributeName,
                  TargetAttr::get(&getContext(), target));
      return success();
    };
    if (failed(forEach<gpu::GPUModuleOp>(targets, attach)))
      return failure();
    // An embedder's device code may be plain functions.
    for (auto function : collect<FunctionOpInterface>(getOperation())) {
      if (isInKernel(function) || isHostFunction(function) ||
          collect<AccessOp>(function).empty())
        continue;
      const Target *target = targets.find(function);
      if (!target || failed(attach(function, *target)))
        return failure();
    }
    // The kernels that are still to be outlined will look for it here.
    if (!targetName.empty() && isa<ModuleOp>(getOperation()))
      return attachToRoot(targets);
    return success();
  }
};
} // namespace
