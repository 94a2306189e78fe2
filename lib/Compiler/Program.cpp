//===- Program.cpp - A whole program to the llvm dialect ------------------===//

#include "Compiler/EmbedBundles.h"
#include "Compiler/MergeKernels.h"
#include "gpuatomic/Compiler/Pipelines.h"
#include "gpuatomic/IR/Ops.h"
#include "gpuatomic/Transforms/Passes.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/AsyncToLLVM/AsyncToLLVM.h"
#include "mlir/Conversion/ConvertToLLVM/ToLLVMPass.h"
#include "mlir/Conversion/GPUCommon/GPUCommonPass.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/SCFToGPU/SCFToGPUPass.h"
#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/Async/Passes.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace gpuatomic;

namespace {
/// Runs a function of the module as a pass.
class HostStep : public PassWrapper<HostStep, OperationPass<ModuleOp>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(HostStep)
  explicit HostStep(LogicalResult (*step)(ModuleOp)) : step(step) {}
  void runOnOperation() override {
    if (failed(step(getOperation())))
      signalPassFailure();
  }

private:
  LogicalResult (*step)(ModuleOp);
};
} // namespace

/// Reports the first op for which `isLeft` holds.
static LogicalResult refuseFirst(ModuleOp module, StringRef why,
                                 function_ref<bool(Operation *)> isLeft) {
  return failure(
      module
          .walk<WalkOrder::PreOrder>([&](Operation *op) -> WalkResult {
            if (!isLeft(op))
              return success();
            return emitError(op->getLoc())
                   << "'" << op->getName() << "' " << why;
          })
          .wasInterrupted());
}

/// With the kernels gone, a memory space says nothing that the host needs.
static LogicalResult finishDeviceCode(ModuleOp module) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([](MemRefType type) -> Type {
    return isa_and_nonnull<gpu::AddressSpaceAttr>(type.getMemorySpace())
               ? MemRefType::Builder(type).setMemorySpace({})
               : type;
  });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
  return refuseFirst(module,
                     "is in host code; put it in a kernel, or map the loop "
                     "around it to the GPU",
                     [](Operation *op) {
                       return isa_and_nonnull<GPUAtomicDialect>(
                           op->getDialect());
                     });
}

/// The caller lowers its own dialects, but can do nothing for a GPU op.
static LogicalResult checkHost(ModuleOp module) {
  return refuseFirst(
      module,
      "has no lowering on the host in this form; a copy needs dense memrefs",
      [](Operation *op) {
        return isa_and_nonnull<gpu::GPUDialect>(op->getDialect()) &&
               !isa<gpu::BinaryOp, gpu::LaunchFuncOp>(op);
      });
}

void gpuatomic::buildProgramPipeline(OpPassManager &pm,
                                     const CompileOptions &options) {
  pm.addPass(createReduceWithAtomicsPass({/*mappedOnly=*/true}));
  pm.addPass(createConvertParallelLoopToGpuPass());
  pm.addPass(createConvertLinalgToLoopsPass());
  pm.addPass(createPrepareHostPass());
  addOutlining(pm);
  pm.addPass(createEmbedBundlesPass(options));
  pm.addPass(createStripAttributesPass());
  pm.addPass(std::make_unique<HostStep>(finishDeviceCode));

  pm.addPass(createConvertVectorToSCFPass());
  pm.addPass(memref::createExpandStridedMetadataPass());
  pm.addPass(createLowerAffinePass());
  pm.addPass(createAsyncToAsyncRuntimePass());
  pm.addPass(createAsyncRuntimeRefCountingPass());
  pm.addPass(createSCFToControlFlowPass());
  pm.addPass(createConvertAsyncToLLVMPass());
  pm.addPass(createGpuToLLVMConversionPass());
  pm.addPass(createConvertToLLVMPass());
  pm.addPass(createReconcileUnrealizedCastsPass());
  pm.addPass(std::make_unique<HostStep>(checkHost));
}
