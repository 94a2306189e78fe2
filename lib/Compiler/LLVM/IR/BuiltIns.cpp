//===- BuiltIns.cpp - What the calls of an LLVM module do -----------------===//

#include "Compiler/LLVM/IR/BuiltIns.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace gpuatomic;

using Kind = BuiltIn::Kind;

const Backend &gpuatomic::getBackend(const Module &module) {
  return *findBackend(
      Triple::getArchTypeName(module.getTargetTriple().getArch()));
}

static Kind classifyCommonIntrinsic(const IntrinsicInst &call) {
  if (call.isAssumeLikeIntrinsic())
    return Kind::Pure;
  if (call.getIntrinsicID() == Intrinsic::trap)
    return Kind::Abort;
  if (call.isConvergent() || call.isVolatile())
    return Kind::Opaque;
  if (call.doesNotAccessMemory())
    return Kind::Pure;
  return call.onlyAccessesArgMemory() ? Kind::AccessesOperands : Kind::Opaque;
}

BuiltIn gpuatomic::getBuiltIn(const CallBase &call) {
  if (auto *assembly = dyn_cast<InlineAsm>(call.getCalledOperand()))
    return classifyAssembly(
        assembly->getAsmString(),
        assembly->hasSideEffects() ||
            assembly->getConstraintString().contains("memory"));
  const Function *callee = call.getCalledFunction();
  if (!callee || !callee->isDeclaration())
    return {};
  if (isa<IntrinsicInst>(call) && !callee->isTargetIntrinsic())
    return {classifyCommonIntrinsic(cast<IntrinsicInst>(call)), std::nullopt,
            /*isAtomic=*/isa<AnyMemIntrinsic>(call) &&
                !isa<MemIntrinsic>(call)};

  BuiltIn builtIn = findBuiltIn(callee->getName());
  if (builtIn.kind == Kind::Unknown && !call.mayWriteToMemory())
    builtIn.kind = Kind::Opaque;
  if (builtIn.kind == Kind::Pure && !call.doesNotAccessMemory())
    return {Kind::Opaque};
  if (!builtIn.isLaunchQuery())
    return builtIn;
  auto *dimension = call.arg_size() == 1
                        ? dyn_cast<ConstantInt>(call.getArgOperand(0))
                        : nullptr;
  if (dimension && dimension->getValue().ult(3))
    builtIn.dimension = dimension->getZExtValue();
  return builtIn.dimension && call.getType()->isIntegerTy()
             ? builtIn
             : BuiltIn{Kind::Opaque};
}

bool gpuatomic::isBuiltInVariable(const Value *value) {
  return isa<GlobalVariable>(value) &&
         value->getName().starts_with("__spirv_BuiltIn");
}

FunctionCallee gpuatomic::declareLaunchQuery(Module &module, StringRef symbol) {
  LLVMContext &context = module.getContext();
  FunctionCallee callee = module.getOrInsertFunction(
      ("_Z" + Twine(symbol.size()) + symbol + "i").str(),
      Type::getInt64Ty(context), Type::getInt32Ty(context));
  if (auto *function = dyn_cast<Function>(callee.getCallee())) {
    function->setCallingConv(CallingConv::SPIR_FUNC);
    function->setDoesNotAccessMemory();
    function->setDoesNotThrow();
    function->setWillReturn();
  }
  return callee;
}

static void callBuiltInVariable(LoadInst &load) {
  APInt offset(
      load.getDataLayout().getIndexTypeSizeInBits(load.getPointerOperandType()),
      0);
  Value *variable = load.getPointerOperand()->stripAndAccumulateConstantOffsets(
      load.getDataLayout(), offset, /*AllowNonInbounds=*/true);
  auto *vector = dyn_cast<FixedVectorType>(load.getType());
  uint64_t first = offset.getLimitedValue(24) / 8;
  unsigned count = vector ? vector->getNumElements() : 1;
  if (!isBuiltInVariable(variable) ||
      !findBuiltIn(variable->getName()).isLaunchQuery() ||
      !load.getType()->isIntOrIntVectorTy(64) || offset.urem(8) != 0 ||
      first + count > 3)
    return;

  IRBuilder<> builder(&load);
  Value *result = PoisonValue::get(load.getType());
  for (unsigned i = 0; i < count; ++i) {
    CallInst *part = builder.CreateCall(
        declareLaunchQuery(*load.getModule(), variable->getName()),
        builder.getInt32(first + i));
    part->setCallingConv(CallingConv::SPIR_FUNC);
    result = vector ? builder.CreateInsertElement(result, part, i) : part;
  }
  load.replaceAllUsesWith(result);
  load.eraseFromParent();
}

void gpuatomic::callBuiltInVariables(Function &function) {
  for (llvm::Instruction &it : make_early_inc_range(instructions(function)))
    if (auto *load = dyn_cast<LoadInst>(&it))
      callBuiltInVariable(*load);
}

void gpuatomic::replaceLaunchQueries(
    Function &function, function_ref<Value *(Kind, unsigned)> get) {
  for (llvm::Instruction &it : make_early_inc_range(instructions(function))) {
    auto *call = dyn_cast<CallBase>(&it);
    BuiltIn query = call ? getBuiltIn(*call) : BuiltIn();
    Value *value =
        query.isLaunchQuery() ? get(query.kind, *query.dimension) : nullptr;
    if (!value)
      continue;
    call->replaceAllUsesWith(
        IRBuilder<>(call).CreateZExtOrTrunc(value, call->getType()));
    call->eraseFromParent();
  }
}
