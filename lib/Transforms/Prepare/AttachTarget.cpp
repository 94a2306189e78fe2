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

  LogicalResult run(const TargetLookup &targets) override {
    return forEach<gpu::GPUModuleOp>(
        targets, [&](gpu::GPUModuleOp module, const Target &target) {
          module->setAttr(TargetAttr::attributeName,
                          TargetAttr::get(&getContext(), target));
          return success();
        });
  }
};
} // namespace
