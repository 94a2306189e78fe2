//===- Stubs.cpp - Functions that go through MLIR -------------------------===//

#include "Compiler/LLVM/Stubs.h"

#include "Compiler/ExportSPIR.h"
#include "Compiler/LLVM/IR/Origins.h"
#include "Target/Backend.h"
#include "gpuatomic/Compiler/Pipelines.h"
#include "gpuatomic/Transforms/Legalize.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/Linker/Linker.h"

using namespace mlir;
using namespace gpuatomic;

Stubs::Stubs(Session &session, llvm::Module &host)
    : session(session), host(host) {
  MLIRContext *context = &session.context;
  loadExpansionDialects(context);
  context
      ->loadDialect<func::FuncDialect, gpu::GPUDialect, spirv::SPIRVDialect>();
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
  return names.emplace_back(name);
}

func::FuncOp Stubs::create(OpBuilder &builder, Location loc, TypeRange inputs,
                           TypeRange results) {
  builder.setInsertionPointToEnd(functions.getBody());
  auto stub = func::FuncOp::create(builder, loc, createName(),
                                   builder.getFunctionType(inputs, results));
  builder.setInsertionPointToStart(stub.addEntryBlock());
  return stub;
}

func::FuncOp Stubs::clone(func::FuncOp stub) {
  func::FuncOp copy = stub.clone();
  copy.setName(createName());
  functions.getBody()->push_back(copy);
  return copy;
}

func::FuncOp Stubs::import(llvm::Function &function) {
  func::FuncOp &standIn = imports[&function];
  if (standIn)
    return standIn;
  OpBuilder builder(&session.context);
  auto convert = [&](llvm::Type *type) -> Type {
    return builder.getIntegerType(type->getIntegerBitWidth());
  };
  standIn =
      create(builder, builder.getUnknownLoc(),
             llvm::map_to_vector(function.getFunctionType()->params(), convert),
             convert(function.getReturnType()));
  func::ReturnOp::create(builder, standIn.getLoc(), standIn.getArgument(0));
  importedByName[standIn.getName()] = &function;
  return standIn;
}

Type Stubs::getPointerType(const llvm::Value *pointer) {
  return LLVM::LLVMPointerType::get(
      &session.context, getAddressSpace(*getDeclaredSpace(pointer, host)));
}

llvm::Function *Stubs::declare(func::FuncOp stub) {
  llvm::LLVMContext &context = host.getContext();
  auto convert = [&](Type type) -> llvm::Type * {
    if (type.isInteger())
      return llvm::Type::getIntNTy(context, type.getIntOrFloatBitWidth());
    return llvm::PointerType::get(
        context, getAddressSpace(*getDeclaredSpace(type), session.target));
  };
  auto *type = llvm::FunctionType::get(
      stub.getNumResults() == 0 ? llvm::Type::getVoidTy(context)
                                : convert(stub.getResultTypes().front()),
      llvm::map_to_vector(stub.getArgumentTypes(), convert), false);
  return cast<llvm::Function>(
      host.getOrInsertFunction(stub.getName(), type).getCallee());
}

void Stubs::inlineAll(Splicer &splicer) {
  for (const auto &[name, function] : importedByName)
    host.getFunction(name)->replaceAllUsesWith(function);
  // A driver is inlined already, and its copy still calls placeholders.
  for (const std::string &name : names)
    if (llvm::Function *stub = host.getFunction(name);
        stub && stub->use_empty())
      stub->eraseFromParent();
  // From the end, so that splitting a long block moves little each time.
  for (const std::string &name : llvm::reverse(names))
    if (llvm::Function *stub = host.getFunction(name))
      splicer.inlineStub(*stub);
  for (llvm::Function *function : imports.keys())
    splicer.inlineStub(*function);
  splicer.removeIdleGlue();
}

LogicalResult Stubs::link() {
  if (failed(session.target.api == Api::CUDA
                 ? session.run(*module, buildNVVMPipeline)
                 : lowerToSPIR(session, *module, functions)))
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
