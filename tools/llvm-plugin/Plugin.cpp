//===- Plugin.cpp - The compiler as a pass of clang and opt ---------------===//

#include "Compiler/LLVM/IR/Unrolling.h"
#include "Compiler/LLVM/InProcess.h"
#include "Compiler/LLVM/Normalize/Normalize.h"
#include "llvm/IR/StructuralHash.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;
using namespace gpuatomic;

static Expected<Invocation> readFlags() {
  BumpPtrAllocator allocator;
  StringSaver saver(allocator);
  SmallVector<const char *> words;
  cl::TokenizeGNUCommandLine(
      sys::Process::GetEnv("GPUATOMIC_FLAGS").value_or(""), saver, words);
  return Invocation::parse(to_vector_of<StringRef>(words));
}

namespace {
/// Runs before inlining, while CUDA's atomics can be told from explicit ones.
struct MarkPass : PassInfoMixin<MarkPass> {
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
    if (!isDeviceModule(module) || !module.getTargetTriple().isNVPTX())
      return PreservedAnalyses::all();
    markCUDAAtomics(module);
    return PreservedAnalyses::none();
  }
};

struct TransformPass : PassInfoMixin<TransformPass> {
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses);

  bool areMarked = false;
  /// For the functions that change, if this is the end of the pipeline.
  FunctionPassManager cleanUp;
};
} // namespace

PreservedAnalyses TransformPass::run(Module &module,
                                     ModuleAnalysisManager &analyses) {
  if (!isDeviceModule(module))
    return PreservedAnalyses::all();
  StringMap<stable_hash> before;
  for (Function &function : module)
    before[function.getName()] = StructuralHash(function);
  Expected<Invocation> invocation = readFlags();
  if (!invocation) {
    module.getContext().emitError("GPUATOMIC_FLAGS: " +
                                  toString(invocation.takeError()));
    return PreservedAnalyses::all();
  }

  // Functions come and go, and no result may be left for one that has gone.
  auto &functions =
      analyses.getResult<FunctionAnalysisManagerModuleProxy>(module)
          .getManager();
  functions.clear();
  if (Error error = transformModule(module, *invocation, areMarked, errs())) {
    errs() << toString(std::move(error)) << '\n';
    module.getContext().emitError("gpuatomic cannot compile this module");
    // The back end runs even so, and must meet nothing that is half done.
    for (Function &function : module) {
      function.deleteBody();
      function.setComdat(nullptr);
    }
    return PreservedAnalyses::none();
  }
  // A driver optimises SPIR-V, and LLVM would undo what its back end needs.
  if (module.getTargetTriple().isNVPTX())
    for (Function &function : module)
      if (!function.isDeclaration() && !function.hasOptNone() &&
          before.lookup(function.getName()) != StructuralHash(function))
        cleanUp.run(function, functions);
  return PreservedAnalyses::none();
}

static void registerPasses(PassBuilder &builder) {
  builder.registerPipelineStartEPCallback(
      [](ModulePassManager &passes, OptimizationLevel) {
        passes.addPass(MarkPass());
      });
  builder.registerOptimizerLastEPCallback([&](ModulePassManager &passes,
                                              OptimizationLevel level,
                                              ThinOrFullLTOPhase phase) {
    TransformPass pass;
    pass.areMarked = true;
    if (level != OptimizationLevel::O0) {
      pass.cleanUp = builder.buildFunctionSimplificationPipeline(level, phase);
      pass.cleanUp.addPass(buildUnrolling());
    }
    passes.addPass(std::move(pass));
  });
  builder.registerPipelineParsingCallback(
      [](StringRef name, ModulePassManager &passes,
         ArrayRef<PassBuilder::PipelineElement>) {
        if (name != "gpuatomic")
          return false;
        passes.addPass(MarkPass());
        passes.addPass(TransformPass());
        return true;
      });
}

extern "C" LLVM_ATTRIBUTE_WEAK PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "GPUAtomic", GPUATOMIC_VERSION,
          registerPasses};
}
