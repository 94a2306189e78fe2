//===- BeforeUpstream.cpp - Our ops, ahead of a stock pipeline ------------===//
//
// Only upstream knows what a memref will become. So each op reaches its cell by
// the address, which upstream's own patterns compute.
//
//===----------------------------------------------------------------------===//

#include "Conversion/GPUAtomicToLLVM/GPUAtomicToLLVM.h"
#include "Conversion/GPUAtomicToSPIRV/LaunchedModule.h"
#include "Conversion/GPUAtomicToSPIRV/Lowering.h"
#include "Conversion/MemRefToPointers/Launches.h"
#include "Transforms/PassDetail.h"
#include "gpuatomic/Analysis/Spaces.h"
#include "gpuatomic/Conversion/Passes.h"
#include "gpuatomic/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"

namespace gpuatomic {
#define GEN_PASS_DEF_CONVERTGPUATOMICTOUPSTREAMPASS
#include "gpuatomic/Conversion/Passes.h.inc"
} // namespace gpuatomic

using namespace mlir;
using namespace gpuatomic;

static LogicalResult useAddresses(gpu::GPUModuleOp module) {
  IRRewriter rewriter(module.getContext());
  for (Operation *op : collect<Operation *>(module)) {
    rewriter.setInsertionPoint(op);
    Emitter emit(rewriter, op->getLoc());
    if (auto address = dyn_cast<AddressOp>(op);
        address && isa<MemRefType>(address.getBase().getType())) {
      rewriter.replaceOp(op, emit.resize(buildAddress(emit, address.getBase(),
                                                      address.getIndices()),
                                         emit.getIndex()));
      continue;
    }
    auto access = dyn_cast<AccessOp>(op);
    if (!access)
      continue;
    Space space = getSpaces(access).summarize();
    if (!isa<MemRefType>(access.getBase().getType()) || space == Space::Generic)
      return emitError(
          op->getLoc(),
          "upstream's pipelines take atomics only on memrefs whose memory is "
          "known; inline the function, or give the memref's type a space");
    Value address = buildAddress(emit, access.getBase(), access.getIndices());
    OpOperand &base = access.getBaseMutable();
    base.set(emit.create<LLVM::IntToPtrOp>(
        LLVM::LLVMPointerType::get(op->getContext(), getAddressSpace(space)),
        address));
    op->eraseOperands(base.getOperandNumber() + 1, access.getIndices().size());
    access.setSpace(std::nullopt);
  }
  return success();
}

static LogicalResult convertOurOps(gpu::GPUModuleOp module,
                                   RewritePatternSet patterns,
                                   bool withPointers) {
  ConversionTarget target(*module.getContext());
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  target.addIllegalDialect<GPUAtomicDialect>();
  if (withPointers)
    target.addIllegalOp<LLVM::IntToPtrOp>();
  return applyPartialConversion(module, target, std::move(patterns));
}

static LogicalResult convertToSPIRV(gpu::GPUModuleOp module,
                                    spirv::TargetEnvAttr environment,
                                    const Target &target) {
  SPIRVConversionOptions options;
  options.use64bitIndex = true;
  SPIRVTypeConverter converter(environment, options);
  converter.addConversion([](LLVM::LLVMPointerType type) -> Type {
    return spirv::PointerType::get(IntegerType::get(type.getContext(), 32),
                                   getKernelStorage(*getDeclaredSpace(type)));
  });
  RewritePatternSet patterns(module.getContext());
  populateGPUAtomicToSPIRVPatterns(converter, patterns, target);
  populatePointerPatterns(converter, patterns, /*synchronizes=*/false, {});
  return convertOurOps(module, std::move(patterns), /*withPointers=*/true);
}

static LogicalResult convertToLLVM(gpu::GPUModuleOp module) {
  LLVMTypeConverter converter(module.getContext());
  RewritePatternSet patterns(module.getContext());
  populateGPUAtomicToSPIRPatterns(converter, patterns);
  return convertOurOps(module, std::move(patterns), /*withPointers=*/false);
}

namespace {
struct ConvertGPUAtomicToUpstream
    : TargetPass<gpuatomic::impl::ConvertGPUAtomicToUpstreamPassBase<
          ConvertGPUAtomicToUpstream>> {
  using TargetPass::TargetPass;

  LogicalResult convert(gpu::GPUModuleOp module, Target target) {
    if (target.api == Api::CUDA)
      return emitError(
          module.getLoc(),
          "upstream's pipeline to NVVM takes these ops as they are");
    if (target.api == Api::Vulkan)
      return emitError(
          module.getLoc(),
          "a shader has no addresses; use convert-gpu-to-spirv-with-atomics in "
          "the place of convert-gpu-to-spirv");
    spirv::TargetEnvAttr environment = lookUpEnvironment(module);
    // The spirv dialect has no float minimum, and neither path has a bf16
    // atomic.
    for (auto &[instruction, support] : target.atomics)
      if (instruction.type == Scalar::BF16 ||
          (environment &&
           instruction.operation == Instruction::Operation::MinMax))
        support = Support::Absent;
    module->setAttr(TargetAttr::attributeName,
                    TargetAttr::get(&getContext(), target));

    OpPassManager legalize(gpu::GPUModuleOp::getOperationName());
    legalize.addPass(createConvertMemRefToGPUAtomicPass());
    legalize.addPass(createCheckSupportPass());
    legalize.addPass(createLegalizePass());
    if (failed(runPipeline(legalize, module)) || failed(useAddresses(module)))
      return failure();
    module->removeAttr(TargetAttr::attributeName);
    return environment ? convertToSPIRV(module, environment, target)
                       : convertToLLVM(module);
  }

  LogicalResult run(const TargetLookup &targets) override {
    return forEach<gpu::GPUModuleOp>(
        targets, [&](gpu::GPUModuleOp module, const Target &target) {
          return convert(module, target);
        });
  }
};
} // namespace
