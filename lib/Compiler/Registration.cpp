//===- Registration.cpp - gpuatomic in another MLIR tool ------------------===//

#include "gpuatomic/Compiler/Registration.h"

#include "gpuatomic/Compiler/Pipelines.h"
#include "gpuatomic/Conversion/GPUAtomicToNVVM.h"
#include "gpuatomic/Conversion/Passes.h"
#include "gpuatomic/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassOptions.h"

using namespace mlir;
using namespace gpuatomic;

namespace {
struct TargetOptions : PassPipelineOptions<TargetOptions> {
  Option<std::string> target{
      *this, "target",
      llvm::cl::desc("A preset or a JSON file; by default, what the IR's "
                     "attributes say")};
  Option<std::string> atomics{
      *this, "atomics",
      llvm::cl::desc("Replaces the target's optional atomic instructions")};
};

struct LoweringOptions : TargetOptions {
  Option<bool> optimize{*this, "optimize", llvm::cl::init(true),
                        llvm::cl::desc("Optimise for contention")};
};
} // namespace

static void addLegalization(OpPassManager &pm, const LoweringOptions &options) {
  pm.addPass(createAttachTargetPass({options.target, options.atomics}));
  CompileOptions compileOptions;
  compileOptions.optimize = options.optimize;
  buildImportPipeline(pm, compileOptions);
  buildLegalizePipeline(pm, compileOptions);
}

void gpuatomic::registerDialect(DialectRegistry &registry) {
  registry.insert<GPUAtomicDialect>();
  registerConvertGPUAtomicToLLVMInterface(registry);
}

static void registerPipelines() {
  PassPipelineRegistration<TargetOptions>(
      "gpuatomic-optimize-in-place",
      "The contention passes that keep a kernel's launch and signature",
      [](OpPassManager &pm, const TargetOptions &options) {
        pm.addPass(createAttachTargetPass({options.target, options.atomics}));
        buildInPlaceContentionPipeline(pm);
      });
  PassPipelineRegistration<LoweringOptions>(
      "gpuatomic-lower-to-spirv", "From kernels to the spirv dialect",
      [](OpPassManager &pm, const LoweringOptions &options) {
        addLegalization(pm, options);
        buildSPIRVPipeline(pm);
      });
  PassPipelineRegistration<LoweringOptions>(
      "gpuatomic-lower-to-nvvm", "From kernels to the llvm and nvvm dialects",
      [](OpPassManager &pm, const LoweringOptions &options) {
        addLegalization(pm, options);
        buildNVVMPipeline(pm);
      });
}

void gpuatomic::registerPasses() {
  // MLIR aborts if a pipeline is registered twice.
  static llvm::once_flag once;
  llvm::call_once(once, [] {
    registerGPUAtomicTransformsPasses();
    registerGPUAtomicConversionPasses();
    registerPipelines();
  });
}
