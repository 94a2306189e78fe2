//===- PrepareKernels.cpp - The form that the other passes read -----------===//

#include "Transforms/Launch.h"
#include "Transforms/PassDetail.h"
#include "Transforms/Prepare/Inliner.h"
#include "Transforms/Prepare/Simplify.h"
#include "Transforms/Prepare/StructureControlFlow.h"
#include "gpuatomic/Analysis/Spaces.h"
#include "gpuatomic/Transforms/Passes.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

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
  if (!to || to == Space::Generic ||
      from.contains(SpaceSet(*to).getMembers().front()))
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

namespace {
struct PrepareKernels
    : TargetPass<gpuatomic::impl::PrepareKernelsPassBase<PrepareKernels>> {
  using TargetPass::TargetPass;

  LogicalResult prepare(gpu::GPUModuleOp module, const Target &target) {
    if (failed(structureControlFlow(module)) ||
        failed(inlineHelpers(module, target, inlineAll)))
      return failure();

    llvm::for_each(module.getOps<gpu::GPUFuncOp>(), adoptKnownSizes);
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
