//===- tiny-compiler.cpp - gpuatomic inside another compiler --------------===//
//
// Lowers one gpu.module to SPIR-V with upstream's types, kernel ABI and
// serialiser. The module's spirv.target_env picks the flavour, and says which
// atomics are native. docs/embedding.md walks through it.
//
//===----------------------------------------------------------------------===//

#include "gpuatomic/Conversion/GPUAtomicToSPIRV.h"
#include "gpuatomic/Conversion/MemRefToGPUAtomic.h"
#include "gpuatomic/SPIRV/Binary.h"
#include "gpuatomic/Transforms/Legalize.h"
#include "mlir/Conversion/ArithToSPIRV/ArithToSPIRV.h"
#include "mlir/Conversion/ComplexToSPIRV/ComplexToSPIRV.h"
#include "mlir/Conversion/GPUToSPIRV/GPUToSPIRV.h"
#include "mlir/Conversion/MathToSPIRV/MathToSPIRV.h"
#include "mlir/Conversion/MemRefToSPIRV/MemRefToSPIRV.h"
#include "mlir/Conversion/SCFToSPIRV/SCFToSPIRV.h"
#include "mlir/Conversion/VectorToSPIRV/VectorToSPIRV.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Dialect/SPIRV/Transforms/Passes.h"
#include "mlir/Dialect/SPIRV/Transforms/SPIRVConversion.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/SPIRV/Serialization.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
namespace cl = llvm::cl;

static cl::opt<std::string> input(cl::Positional, cl::Required,
                                  cl::desc("<kernels.mlir>"));
static cl::opt<std::string> output("o", cl::Required,
                                   cl::desc("The SPIR-V binary to write"));
static cl::opt<bool>
    placeholders("placeholders",
                 cl::desc("Use the instructions that the spirv dialect lacks"));

/// Replaces `kernels` by a spirv.module, in one conversion.
static LogicalResult convert(gpu::GPUModuleOp kernels,
                             spirv::TargetEnvAttr environment) {
  MLIRContext *context = kernels.getContext();
  // Upstream has patterns of its own for these ops, so they are raised first.
  RewritePatternSet raising(context);
  gpuatomic::populateMemRefToGPUAtomicPatterns(raising);
  walkAndApplyPatterns(kernels, std::move(raising));

  bool isKernel =
      spirv::TargetEnv(environment).allows(spirv::Capability::Kernel);
  spirv::MemorySpaceToStorageClassConverter spaces(
      isKernel ? spirv::mapMemorySpaceToOpenCLStorageClass
               : spirv::mapMemorySpaceToVulkanStorageClass);
  spirv::convertMemRefTypesAndAttrs(kernels, spaces);

  SPIRVConversionOptions options;
  options.use64bitIndex = isKernel;
  SPIRVTypeConverter converter(environment, options);
  ScfToSPIRVContext loops;
  RewritePatternSet patterns(context);
  gpuatomic::populateGPUAtomicToSPIRVPatterns(converter, patterns, {},
                                              {placeholders});
  populateGPUToSPIRVPatterns(converter, patterns);
  populateSCFToSPIRVPatterns(converter, loops, patterns);
  arith::populateArithToSPIRVPatterns(converter, patterns);
  populateMathToSPIRVPatterns(converter, patterns);
  populateMemRefToSPIRVPatterns(converter, patterns);
  populateVectorToSPIRVPatterns(converter, patterns);
  populateComplexToSPIRVPatterns(converter, patterns);
  return applyFullConversion(kernels, *SPIRVConversionTarget::get(environment),
                             std::move(patterns));
}

static LogicalResult serialize(ModuleOp file, spirv::TargetEnvAttr environment,
                               SmallVectorImpl<uint32_t> &words) {
  PassManager passes(file.getContext());
  passes.addNestedPass<spirv::ModuleOp>(
      spirv::createSPIRVLowerABIAttributesPass());
  if (failed(passes.run(file)))
    return failure();
  gpuatomic::markAliasedBuffers(file);

  // spirv-update-vce deduces wrong capabilities for atomics. So the module
  // declares all that the device has, and finalizeSPIRV cuts that down.
  spirv::ModuleOp module = *file.getOps<spirv::ModuleOp>().begin();
  module.setVceTripleAttr(environment.getTripleAttr());
  return spirv::serialize(module, words);
}

static llvm::Error write(ArrayRef<uint32_t> serialized,
                         const gpuatomic::Target &target) {
  auto words = gpuatomic::finalizeSPIRV(serialized, target);
  if (!words)
    return words.takeError();
  if (llvm::Error error = gpuatomic::validateSPIRV(*words, target))
    return error;
  return llvm::writeToOutput(output, [&](raw_ostream &stream) {
    stream.write(reinterpret_cast<const char *>(words->data()),
                 words->size() * sizeof(uint32_t));
    return llvm::Error::success();
  });
}

static LogicalResult compile(ModuleOp file) {
  spirv::TargetEnvAttr environment = spirv::lookupTargetEnv(file);
  auto modules = file.getOps<gpu::GPUModuleOp>();
  if (!environment || !llvm::hasSingleElement(modules))
    return emitError(file.getLoc(),
                     "expected a spirv.target_env, and one gpu.module");

  SmallVector<uint32_t> words;
  if (failed(convert(*modules.begin(), environment)) ||
      failed(serialize(file, environment, words)))
    return failure();
  gpuatomic::TargetLookup targets;
  const gpuatomic::Target *target = targets.find(file);
  if (!target)
    return failure();
  if (llvm::Error error = write(words, *target))
    return emitError(file.getLoc(), llvm::toString(std::move(error)));
  return success();
}

int main(int argc, char **argv) {
  cl::ParseCommandLineOptions(argc, argv, "Compiles kernels to SPIR-V\n");
  MLIRContext context;
  context.loadDialect<gpu::GPUDialect, spirv::SPIRVDialect>();
  gpuatomic::loadExpansionDialects(&context);

  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler diagnostics(sources, &context);
  auto file = parseSourceFile<ModuleOp>(input, sources, &context);
  return file && succeeded(compile(*file)) ? 0 : 1;
}
