//===- ExportSPIR.cpp - From legal MLIR to IR for SPIR --------------------===//

#include "Compiler/ExportSPIR.h"

#include "Compiler/ControlFlow.h"
#include "Compiler/LLVM/IR/Workarounds.h"
#include "Compiler/Output.h"
#include "Target/Backend.h"
#include "Transforms/Collectives/Collectives.h"
#include "gpuatomic/Conversion/Passes.h"
#include "gpuatomic/IR/Types.h"
#include "gpuatomic/Transforms/Passes.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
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

static void buildSPIRPipeline(OpPassManager &pm) {
  pm.addPass(createEmulateNarrowFloatsPass());
  pm.addPass(createCSEPass());
  OpPassManager &functions = pm.nest<gpu::GPUModuleOp>();
  addSCFLowering(functions);
  functions.addPass(createConvertGPUAtomicToLLVMPass());
  functions.addPass(createReconcileUnrealizedCastsPass());
}

unsigned gpuatomic::getAddressSpace(Space space, const Target &target) {
  const AddressSpaces &spaces = getBackend(target).addressSpaces;
  switch (space) {
  case Space::Global:
    return spaces.global;
  case Space::Workgroup:
    return spaces.workgroup;
  case Space::Private:
    return spaces.threadPrivate;
  case Space::Cluster:
    return spaces.cluster.value_or(spaces.generic);
  case Space::Generic:
    return spaces.generic;
  }
  llvm_unreachable("unknown space");
}

/// The dialect numbers address spaces as NVPTX does.
static void renumberSpaces(gpu::GPUModuleOp kernels, const Target &target) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](LLVM::LLVMPointerType type) -> Type {
    std::optional<Space> space = getDeclaredSpace(type);
    return space ? LLVM::LLVMPointerType::get(type.getContext(),
                                              getAddressSpace(*space, target))
                 : type;
  });
  replacer.recursivelyReplaceElementsIn(kernels, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

/// Makes each `gpu.func` a `func.func`.
static void demoteKernels(gpu::GPUModuleOp kernels) {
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
    // The conversion hands these attributes on to the llvm.func.
    if (Attribute lanes = from->getAttr(subgroupSizeAttrName))
      to->setAttr("intel_reqd_sub_group_size", lanes);
    if (Attribute block = from.getKnownBlockSizeAttr())
      to->setAttr("reqd_work_group_size", block);
    from.erase();
  }
}

LogicalResult gpuatomic::lowerToSPIR(Session &session, ModuleOp module,
                                     gpu::GPUModuleOp functions) {
  if (failed(session.run(module, [](OpPassManager &pm) {
        pm.addNestedPass<gpu::GPUModuleOp>(createExpandSubgroupOpsPass());
        pm.addNestedPass<gpu::GPUModuleOp>(createConvertMemRefToPointersPass());
      })))
    return failure();
  renumberSpaces(functions, session.target);
  demoteKernels(functions);
  return session.run(module, buildSPIRPipeline);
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
  llvm::StringSet<> names;
  for (auto kernel : kernels.getOps<gpu::GPUFuncOp>())
    names.insert(kernel.getName());
  if (failed(lowerToSPIR(session, module, kernels)))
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
  return finishLLVM(session, *code);
}
