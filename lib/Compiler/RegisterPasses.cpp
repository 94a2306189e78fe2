//===- RegisterPasses.cpp - The passes and pipelines by name --------------===//

#include "gpuatomic/Compiler/Registration.h"

#include "Compiler/MergeKernels.h"
#include "gpuatomic/Compiler/Pipelines.h"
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

struct ProgramOptions : LoweringOptions {
  Option<bool> reassociate{
      *this, "reassociate",
      llvm::cl::desc("Treat every float op as fastmath<reassoc>")};
  Option<bool> assumeRelaxed{
      *this, "assume-relaxed",
      llvm::cl::desc("Make every atomic of a kernel relaxed")};
  Option<bool> assumeDisjoint{
      *this, "assume-disjoint",
      llvm::cl::desc("Promise that a kernel's arguments do not overlap")};
  Option<bool> reproducible{*this, "reproducible",
                            llvm::cl::desc("Make float sums exact")};
  Option<bool> explain{*this, "explain",
                       llvm::cl::desc("Remark on each atomic's strategy")};
};
} // namespace

static void addProgramLowering(OpPassManager &pm, const ProgramOptions &given) {
  CompileOptions options;
  options.optimize = given.optimize;
  options.reassociate = given.reassociate;
  options.assumeRelaxed = given.assumeRelaxed;
  options.assumeDisjoint = given.assumeDisjoint;
  options.reproducible = given.reproducible;
  options.explain = given.explain;
  pm.addPass(createAttachTargetPass({given.target, given.atomics}));
  buildProgramPipeline(pm, options);
}

static void addLegalization(OpPassManager &pm, const LoweringOptions &options) {
  addOutlining(pm);
  pm.addPass(createAttachTargetPass({options.target, options.atomics}));
  CompileOptions compileOptions;
  compileOptions.optimize = options.optimize;
  buildImportPipeline(pm, compileOptions);
  buildLegalizePipeline(pm, compileOptions);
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
        pm.addPass(createStripAttributesPass());
      });
  PassPipelineRegistration<LoweringOptions>(
      "gpuatomic-lower-to-nvvm", "From kernels to the llvm and nvvm dialects",
      [](OpPassManager &pm, const LoweringOptions &options) {
        addLegalization(pm, options);
        buildNVVMPipeline(pm);
        pm.addPass(createStripAttributesPass());
      });
  PassPipelineRegistration<ProgramOptions>(
      "gpuatomic-lower-program",
      "A whole program, host and kernels, to the llvm dialect",
      addProgramLowering);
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
