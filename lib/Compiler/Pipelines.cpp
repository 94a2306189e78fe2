//===- Pipelines.cpp - The stages of the compiler -------------------------===//

#include "gpuatomic/Compiler/Pipelines.h"

#include "Compiler/ControlFlow.h"
#include "gpuatomic/Conversion/Passes.h"
#include "gpuatomic/Transforms/Passes.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace gpuatomic;

void gpuatomic::buildImportPipeline(OpPassManager &pm,
                                    const CompileOptions &options) {
  pm.addPass(createConvertMemRefToGPUAtomicPass());
  pm.addNestedPass<gpu::GPUModuleOp>(createConvertLLVMToGPUAtomicPass());
  CheckOpsPassOptions ops;
  ops.allowOtherDialects = true;
  pm.addPass(createCheckOpsPass(ops));
  PrepareKernelsPassOptions prepare;
  // An exact sum must be seen to be in an argument of the kernel.
  prepare.inlineAll = options.reproducible;
  pm.addPass(createPrepareKernelsPass(prepare));
  pm.addPass(createAssumePass({options.reassociate, options.assumeRelaxed,
                               options.reproducible, options.assumeDisjoint}));
  CheckSupportPassOptions check;
  check.requireNative = options.requireNative;
  check.reproducible = options.reproducible;
  pm.addPass(createExpandOrdinaryOpsPass());
  pm.addPass(createCheckSupportPass(check));
}

void gpuatomic::buildInPlaceContentionPipeline(OpPassManager &pm) {
  pm.addPass(createCSEPass());
  pm.addPass(createOptimizeKernelsPass());
}

void gpuatomic::buildLegalizePipeline(OpPassManager &pm,
                                      const CompileOptions &options) {
  pm.addPass(createExactSumPass());
  if (options.optimize) {
    pm.addPass(createPlanLaunchesPass());
    buildInPlaceContentionPipeline(pm);
  }
  LegalizePassOptions legalize;
  legalize.backOff = options.optimize;
  pm.addPass(createLegalizePass(legalize));
}

void gpuatomic::buildSPIRVPipeline(OpPassManager &pm, SPIRVOptions options) {
  ExpandSubgroupOpsPassOptions subgroups;
  subgroups.keepReductions = true;
  pm.addNestedPass<gpu::GPUModuleOp>(createExpandSubgroupOpsPass(subgroups));
  pm.addPass(createConvertMemRefToPointersPass());
  pm.addPass(createEmulateNarrowFloatsPass());
  pm.addNestedPass<gpu::GPUModuleOp>(createCSEPass());
  ConvertGPUAtomicToSPIRVPassOptions convert;
  convert.placeholders = options.placeholders;
  pm.addPass(createConvertGPUAtomicToSPIRVPass(convert));
}

void gpuatomic::buildNVVMPipeline(OpPassManager &pm) {
  pm.addNestedPass<gpu::GPUModuleOp>(createExpandSubgroupOpsPass());
  pm.addPass(createConvertMemRefToPointersPass());
  OpPassManager &kernels = pm.nest<gpu::GPUModuleOp>();
  kernels.addPass(createConvertGPUAtomicToNVVMPass());
  addSCFLowering(kernels);
  kernels.addPass(createConvertGpuOpsToNVVMOps());
  // That pass leaves the math that libdevice does not have, such as ctlz.
  kernels.addPass(createConvertMathToLLVMPass());
  kernels.addPass(createReconcileUnrealizedCastsPass());
}
