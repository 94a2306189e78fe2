//===- ExportSPIR.cpp - From legal MLIR to IR for SPIR --------------------===//

#include "Compiler/ExportSPIR.h"

#include "Compiler/LLVM/Workarounds.h"
#include "gpuatomic/Conversion/Passes.h"
#include "gpuatomic/IR/Types.h"
#include "gpuatomic/Transforms/Passes.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace mlir;
using namespace gpuatomic;

void gpuatomic::buildSPIRPipeline(OpPassManager &pm) {
  pm.addPass(createEmulateNarrowFloatsPass());
  pm.addPass(createCSEPass());
  OpPassManager &functions = pm.nest<gpu::GPUModuleOp>();
  functions.addPass(createSCFToControlFlowPass());
  functions.addPass(createConvertGPUAtomicToLLVMPass());
  functions.addPass(createReconcileUnrealizedCastsPass());
}

/// The dialect numbers address spaces as NVPTX does.
static void renumberSpaces(gpu::GPUModuleOp kernels) {
  constexpr unsigned spirPrivate = 0, spirGeneric = 4;
  AttrTypeReplacer replacer;
  replacer.addReplacement([](LLVM::LLVMPointerType type) -> Type {
    std::optional<Space> space = getDeclaredSpace(type);
    if (space != Space::Private && space != Space::Generic)
      return type;
    return LLVM::LLVMPointerType::get(
        type.getContext(), space == Space::Private ? spirPrivate : spirGeneric);
  });
  replacer.recursivelyReplaceElementsIn(kernels, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

/// Makes each `gpu.func` a `func.func`, and gives the names of the kernels.
static llvm::StringSet<> demoteKernels(gpu::GPUModuleOp kernels) {
  llvm::StringSet<> names;
  kernels.getContext()->loadDialect<func::FuncDialect>();
  IRRewriter rewriter(kernels.getContext());
  kernels.walk([&](gpu::ReturnOp op) {
    rewriter.setInsertionPoint(op);
    rewriter.replaceOpWithNewOp<func::ReturnOp>(op, op.getOperands());
  });
  for (auto from :
       llvm::make_early_inc_range(kernels.getOps<gpu::GPUFuncOp>())) {
    rewriter.setInsertionPoint(from);
    auto to = func::FuncOp::create(rewriter, from.getLoc(), from.getName(),
                                   from.getFunctionType());
    to.getBody().takeBody(from.getBody());
    if (from.isKernel())
      names.insert(from.getName());
    from.erase();
  }
  return names;
}

static void setConventions(llvm::Module &code,
                           const llvm::StringSet<> &kernels) {
  for (llvm::Function &function : code) {
    if (function.isDeclaration())
      continue;
    bool isKernel = kernels.contains(function.getName());
    function.setCallingConv(isKernel ? llvm::CallingConv::SPIR_KERNEL
                                     : llvm::CallingConv::SPIR_FUNC);
    function.setConvergent();
    if (!isKernel)
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
    for (llvm::User *user : function.users())
      if (auto *call = dyn_cast<llvm::CallInst>(user))
        call->setCallingConv(function.getCallingConv());
  }
}

FailureOr<std::string> gpuatomic::exportSPIR(Session &session, ModuleOp module,
                                             gpu::GPUModuleOp kernels) {
  if (session.target.api == Api::Vulkan)
    return session.emitError() << "a Vulkan shader has no form in LLVM IR; use "
                                  "--emit spirv";
  if (failed(session.run(module, [](OpPassManager &pm) {
        pm.addNestedPass<gpu::GPUModuleOp>(createConvertMemRefToPointersPass());
      })))
    return failure();
  renumberSpaces(kernels);
  llvm::StringSet<> names = demoteKernels(kernels);
  if (failed(session.run(module, buildSPIRPipeline)))
    return failure();

  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> code = translateModuleToLLVMIR(
      kernels, context, session.source.getBufferIdentifier());
  if (!code)
    return failure();
  llvm::Triple triple("spirv64-unknown-unknown");
  code->setTargetTriple(triple);
  code->setDataLayout(triple.computeDataLayout());
  setConventions(*code, names);
  llvm::for_each(*code, foldCastPairs);
  llvm::for_each(*code, pinCellTypes);
  llvm::for_each(*code, pinVariableTypes);
  std::string text;
  llvm::raw_string_ostream(text) << *code;
  return text;
}
