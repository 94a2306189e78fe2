//===- CompileMLIR.cpp - The path from MLIR kernels -----------------------===//

#include "Compiler/CompileMLIR.h"
#include "Compiler/Recovery.h"

#include "Compiler/ExportSPIR.h"
#include "Compiler/MLIRInput.h"
#include "Compiler/NVPTX.h"
#include "Compiler/Output.h"
#include "Compiler/Signatures.h"
#include "Transforms/Collectives/Collectives.h"
#include "Transforms/Explain.h"
#include "gpuatomic/Compiler/Pipelines.h"
#include "gpuatomic/Conversion/Passes.h"
#include "gpuatomic/Transforms/Passes.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "mlir/Target/SPIRV/Serialization.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/BuryPointer.h"

using namespace mlir;
using namespace gpuatomic;

static FailureOr<std::string> lowerToSPIRV(Session &session, ModuleOp module,
                                           gpu::GPUModuleOp kernels,
                                           Bundle bundle) {
  FunctionPlaces places;
  for (auto function : kernels.getOps<FunctionOpInterface>())
    places.push_back({function.getName().str(), function.getLoc()});
  kernels.walk([&](Operation *op) {
    unsigned &lanes = bundle.target.subgroup.minSize;
    lanes = std::max<uint64_t>(lanes, getNamedLanes(op));
  });
  if (failed(session.run(module, [](OpPassManager &pm) {
        buildSPIRVPipeline(pm, {/*placeholders=*/true});
      })))
    return failure();
  SmallVector<uint32_t> words;
  spirv::SerializationOptions options;
  options.emitSymbolName = false;
  if (failed(spirv::serialize(*module.getOps<spirv::ModuleOp>().begin(), words,
                              options)))
    return failure();
  return finishSPIRV(session, std::move(bundle), words, places);
}

/// PTX has no way to quote a name.
static LogicalResult checkPTXNames(gpu::GPUModuleOp kernels) {
  for (auto entry : kernels.getOps<gpu::GPUFuncOp>()) {
    StringRef name = entry.getName();
    if (name.empty() || name == "_" || llvm::isDigit(name.front()) ||
        !llvm::all_of(name, [](char c) {
          return llvm::isAlnum(c) || c == '_' || c == '$';
        }))
      return emitError(entry.getLoc())
             << "PTX cannot name a kernel '" << name
             << "'; use letters, digits and underscores";
  }
  return success();
}

static FailureOr<std::string> lowerToPTX(Session &session, ModuleOp module,
                                         gpu::GPUModuleOp kernels,
                                         Bundle bundle) {
  if (failed(checkPTXNames(kernels)) ||
      failed(session.run(module, buildNVVMPipeline)))
    return failure();
  auto context = std::make_unique<llvm::LLVMContext>();
  std::unique_ptr<llvm::Module> code = translateModuleToLLVMIR(
      kernels, *context, session.source.getBufferIdentifier());
  if (!code)
    return failure();
  for (llvm::Function &function : *code)
    if (!function.isDeclaration() &&
        function.getCallingConv() != llvm::CallingConv::PTX_Kernel)
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
  if (failed(session.report(prepareForNVPTX(*code, session.target))))
    return failure();

  if (session.options.emit == OutputKind::LLVM)
    return finishLLVM(session, *code);
  std::string ptx;
  LogicalResult emitted = failure();
  if (failed(session.report(runRecoverably([&] {
        emitted = session.report(emitPTX(*code, session.target).moveInto(ptx));
      })))) {
    // The abandoned passes still point into these, so they cannot be freed.
    llvm::BuryPointer(std::move(code));
    llvm::BuryPointer(std::move(context));
  }
  if (failed(emitted))
    return failure();
  return finishPTX(session, std::move(bundle), std::move(ptx));
}

FailureOr<std::string> gpuatomic::compileMLIR(Session &session) {
  const CompileOptions &options = session.options;
  OwningOpRef<ModuleOp> module = readKernels(session);
  // Raising and inlining make ops that the parser's verifier has not seen.
  if (!module ||
      failed(session.run(*module,
                         [&](OpPassManager &pm) {
                           // Nothing else will lower what the pipeline leaves
                           // to its caller.
                           pm.addPass(createConvertMemRefToGPUAtomicPass());
                           pm.addNestedPass<gpu::GPUModuleOp>(
                               createConvertLLVMToGPUAtomicPass());
                           pm.addPass(createCheckOpsPass());
                           buildImportPipeline(pm, options);
                         })) ||
      failed(verify(*module)))
    return failure();

  session.notePreservedTypes(*module);
  Bundle bundle;
  auto kernels = *module->getOps<gpu::GPUModuleOp>().begin();
  Fences fences(kernels);
  for (auto function : kernels.getOps<FunctionOpInterface>())
    llvm::append_range(bundle.explanations,
                       explain(function, session.target, fences,
                               options.optimize, options.explain));

  if (failed(session.run(*module, [&](OpPassManager &pm) {
        buildLegalizePipeline(pm, options);
      })))
    return failure();
  FailureOr<std::vector<Kernel>> described = describeKernels(kernels);
  if (failed(described))
    return failure();
  bundle.kernels = std::move(*described);
  if (session.target.api == Api::CUDA)
    return lowerToPTX(session, *module, kernels, std::move(bundle));
  if (options.emit == OutputKind::LLVM)
    return exportSPIR(session, *module, kernels);
  return lowerToSPIRV(session, *module, kernels, std::move(bundle));
}
