//===- ExpandOrdinaryOps.cpp - Leaves what every back end has -------------===//

#include "Target/Backend.h"
#include "Transforms/Collectives/Collectives.h"
#include "Transforms/Ordinary/DynamicMemory.h"
#include "Transforms/Ordinary/Ordinary.h"
#include "Transforms/PassDetail.h"
#include "gpuatomic/Transforms/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

namespace gpuatomic {
#define GEN_PASS_DEF_EXPANDORDINARYOPSPASS
#include "gpuatomic/Transforms/Passes.h.inc"
} // namespace gpuatomic

using namespace mlir;
using namespace gpuatomic;

static LogicalResult expand(gpu::GPUModuleOp module, const Target &target) {
  // A failed assertion is reported through an argument that the plan adds.
  for (gpu::LaunchFuncOp launch : getLaunches(module))
    if (auto kernel =
            module.lookupSymbol<gpu::GPUFuncOp>(launch.getKernelName());
        kernel && !getBackend(target).canAbort &&
        !collect<cf::AssertOp>(kernel).empty())
      return refuseLaunch(launch, "has an assertion");
  if (failed(scalarizeVectors(module, target)))
    return failure();
  expandScalarOps(module, target);
  widenOddIntegers(module);
  for (auto kernel : module.getOps<gpu::GPUFuncOp>()) {
    if (failed(expandWorkgroupOps(kernel, target)))
      return failure();
    if (!getBackend(target).canAbort)
      expandAssertions(kernel);
    expandDynamicMemory(kernel, target);
  }
  return success();
}

namespace {
struct ExpandOrdinaryOps
    : TargetPass<
          gpuatomic::impl::ExpandOrdinaryOpsPassBase<ExpandOrdinaryOps>> {
  using TargetPass::TargetPass;

  LogicalResult run(const TargetLookup &targets) override {
    return forEach<gpu::GPUModuleOp>(targets, expand);
  }
};
} // namespace
