//===- WithUpstream.cpp - Upstream's SPIR-V ABI, with our ops -------------===//

#include "Conversion/GPUAtomicToSPIRV/LaunchedModule.h"
#include "Transforms/PassDetail.h"
#include "gpuatomic/Conversion/GPUAtomicToSPIRV.h"
#include "gpuatomic/Conversion/MemRefToGPUAtomic.h"
#include "gpuatomic/Conversion/Passes.h"
#include "mlir/Conversion/ArithToSPIRV/ArithToSPIRV.h"
#include "mlir/Conversion/ComplexToSPIRV/ComplexToSPIRV.h"
#include "mlir/Conversion/FuncToSPIRV/FuncToSPIRV.h"
#include "mlir/Conversion/GPUToSPIRV/GPUToSPIRV.h"
#include "mlir/Conversion/MathToSPIRV/MathToSPIRV.h"
#include "mlir/Conversion/MemRefToSPIRV/MemRefToSPIRV.h"
#include "mlir/Conversion/SCFToSPIRV/SCFToSPIRV.h"
#include "mlir/Conversion/VectorToSPIRV/VectorToSPIRV.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Dialect/SPIRV/Transforms/Passes.h"
#include "mlir/Dialect/SPIRV/Transforms/SPIRVConversion.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace gpuatomic {
#define GEN_PASS_DEF_CONVERTGPUTOSPIRVWITHATOMICSPASS
#include "gpuatomic/Conversion/Passes.h.inc"
} // namespace gpuatomic

using namespace mlir;
using namespace gpuatomic;

static LogicalResult convert(gpu::GPUModuleOp module,
                             spirv::TargetEnvAttr environment,
                             const Target &target, bool use64bitIndex) {
  MLIRContext *context = module.getContext();
  RewritePatternSet raising(context), patterns(context);
  populateMemRefToGPUAtomicPatterns(raising);
  walkAndApplyPatterns(module, std::move(raising));
  spirv::MemorySpaceToStorageClassConverter spaces(
      target.api == Api::Vulkan ? spirv::mapMemorySpaceToVulkanStorageClass
                                : spirv::mapMemorySpaceToOpenCLStorageClass);
  spirv::convertMemRefTypesAndAttrs(module, spaces);

  SPIRVConversionOptions options;
  options.use64bitIndex = use64bitIndex;
  SPIRVTypeConverter converter(environment, options);
  ScfToSPIRVContext loops;
  populateGPUAtomicToSPIRVPatterns(converter, patterns, target);
  populateSCFToSPIRVPatterns(converter, loops, patterns);
  for (auto populate :
       {arith::populateArithToSPIRVPatterns, populateComplexToSPIRVPatterns,
        populateFuncToSPIRVPatterns, populateGPUToSPIRVPatterns,
        populateMathToSPIRVPatterns, populateMemRefToSPIRVPatterns,
        populateVectorToSPIRVPatterns})
    populate(converter, patterns);
  return applyFullConversion(module, *SPIRVConversionTarget::get(environment),
                             std::move(patterns));
}

namespace {
struct ConvertGPUToSPIRVWithAtomics
    : TargetPass<gpuatomic::impl::ConvertGPUToSPIRVWithAtomicsPassBase<
          ConvertGPUToSPIRVWithAtomics>> {
  using TargetPass::TargetPass;

  LogicalResult convertModule(gpu::GPUModuleOp source, const Target &target) {
    spirv::TargetEnvAttr environment = lookUpEnvironment(source);
    if (!environment)
      return emitError(source.getLoc(),
                       "upstream's conversion needs a spirv.target_env");
    auto copy = cast<gpu::GPUModuleOp>(OpBuilder(source).clone(*source));
    copy->setAttr(spirv::getTargetEnvAttrName(), environment);
    if (failed(convert(copy, environment, target, use64bitIndex)))
      return failure();
    auto module = cast<spirv::ModuleOp>(source->getPrevNode());
    module.setVceTripleAttr(environment.getTripleAttr());
    module->setAttr(spirv::getTargetEnvAttrName(), environment);
    OpPassManager abi(spirv::ModuleOp::getOperationName());
    abi.addPass(spirv::createSPIRVLowerABIAttributesPass());
    if (failed(runPipeline(abi, module)))
      return failure();
    markAliasedBuffers(module);
    keepForLaunches(source, module);
    return success();
  }

  LogicalResult run(const TargetLookup &targets) override {
    return forEach<gpu::GPUModuleOp>(
        targets, [&](gpu::GPUModuleOp module, const Target &target) {
          return convertModule(module, target);
        });
  }
};
} // namespace
