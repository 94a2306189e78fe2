//===- Stubs.cpp - Functions that go through MLIR -------------------------===//

#include "Compiler/LLVM/Stubs.h"

#include "Compiler/ExportSPIR.h"
#include "gpuatomic/Compiler/Pipelines.h"
#include "gpuatomic/Transforms/Legalize.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/Linker/Linker.h"

using namespace mlir;
using namespace gpuatomic;

Stubs::Stubs(Session &session, llvm::Module &host)
    : session(session), host(host) {
  MLIRContext *context = &session.context;
  loadExpansionDialects(context);
  context->loadDialect<func::FuncDialect, gpu::GPUDialect>();
  Location loc = UnknownLoc::get(context);
  module = ModuleOp::create(loc);
  OpBuilder builder = OpBuilder::atBlockEnd(module->getBody());
  functions = gpu::GPUModuleOp::create(builder, loc, "stubs");
  functions->setAttr(TargetAttr::attributeName,
                     TargetAttr::get(context, session.target));
}

std::string Stubs::createName() {
  std::string name;
  do
    name = "gpuatomic.stub." + std::to_string(nextNumber++);
  while (host.getNamedValue(name));
  return name;
}

LogicalResult Stubs::link() {
  bool isPTX = session.target.api == Api::CUDA;
  if (failed(
          session.run(*module, isPTX ? buildNVVMPipeline : buildSPIRPipeline)))
    return failure();
  std::unique_ptr<llvm::Module> code =
      translateModuleToLLVMIR(functions, host.getContext());
  if (!code)
    return failure();
  // The host gets the functions and nothing else. Upstream's conversion to NVVM
  // adds a wrapper around each.
  for (llvm::Function &function : llvm::make_early_inc_range(*code))
    if (function.getName().starts_with("_mlir_ciface_"))
      function.eraseFromParent();
  while (!code->named_metadata_empty())
    code->eraseNamedMetadata(&*code->named_metadata_begin());
  code->setTargetTriple(host.getTargetTriple());
  code->setDataLayout(host.getDataLayout());
  return failure(llvm::Linker::linkModules(host, std::move(code)));
}
