//===- Splice.cpp - Puts a stub in an atomic's place ----------------------===//

#include "Compiler/LLVM/IR/Splice.h"

#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace gpuatomic;

using Result = Site::Result;

Value *gpuatomic::toBits(IRBuilderBase &builder, Value *value) {
  const DataLayout &layout = builder.GetInsertBlock()->getDataLayout();
  if (value->getType()->isPtrOrPtrVectorTy())
    value =
        builder.CreatePtrToInt(value, layout.getIntPtrType(value->getType()));
  return builder.CreateBitCast(
      value, builder.getIntNTy(layout.getTypeSizeInBits(value->getType())));
}

Value *gpuatomic::fromBits(IRBuilderBase &builder, Value *bits, Type *type) {
  if (!type->isPtrOrPtrVectorTy())
    return builder.CreateBitCast(bits, type);
  const DataLayout &layout = builder.GetInsertBlock()->getDataLayout();
  return builder.CreateIntToPtr(
      builder.CreateBitCast(bits, layout.getIntPtrType(type)), type);
}

/// Hands each `extractvalue` its part, for back ends are weak with aggregates.
static Value *buildPair(IRBuilderBase &builder, llvm::Instruction &original,
                        std::array<Value *, 2> parts) {
  for (User *user : original.users())
    if (auto *extract = dyn_cast<ExtractValueInst>(user))
      extract->replaceAllUsesWith(parts[extract->getIndices().front()]);
  Value *pair = PoisonValue::get(original.getType());
  return builder.CreateInsertValue(builder.CreateInsertValue(pair, parts[0], 0),
                                   parts[1], 1);
}

/// What the site's instruction gives, from the bits that the stub gives.
static Value *buildResult(IRBuilderBase &builder, const Site &site,
                          CallInst *old) {
  llvm::Instruction &original = *site.instruction;
  if (site.result == Result::WasSet)
    return builder.CreateZExt(builder.CreateIsNotNull(old), original.getType());
  Value *value = fromBits(builder, old, site.type);
  if (site.result == Result::Old || site.result == Result::New)
    return value;

  Value *succeeded = builder.CreateICmpEQ(old, old->getArgOperand(1));
  if (site.result == Result::Pair)
    return buildPair(builder, original, {value, succeeded});
  Value *result = builder.CreateZExt(succeeded, original.getType());
  // After a success another thread may own the memory of the expected value.
  builder.SetInsertPoint(SplitBlockAndInsertIfElse(
      succeeded, original.getIterator(), /*Unreachable=*/false));
  builder.SetCurrentDebugLocation(original.getDebugLoc());
  builder.CreateStore(value, site.expected);
  return result;
}

/// Keeps an optimiser from giving subgroup operations other sets of threads.
static void markConvergent(Function &first) {
  SmallVector<Function *> functions = {&first};
  while (!functions.empty()) {
    Function *function = functions.pop_back_val();
    if (function->isConvergent())
      continue;
    function->setConvergent();
    for (User *user : function->users())
      if (auto *call = dyn_cast<CallBase>(user))
        functions.push_back(call->getFunction());
  }
}

static bool hasConvergentCall(Function &function) {
  return any_of(instructions(function), [](llvm::Instruction &instruction) {
    auto *call = dyn_cast<CallBase>(&instruction);
    return call && call->isConvergent();
  });
}

CallInst *Splicer::call(const Site &site, Function &stub) {
  llvm::Instruction &original = *site.instruction;
  IRBuilder<ConstantFolder, IRBuilderCallbackInserter> builder(
      original.getContext(), ConstantFolder(),
      IRBuilderCallbackInserter(
          [&](llvm::Instruction *added) { glue.emplace_back(added); }));
  builder.SetInsertPoint(&original);
  for (Value *operand : original.operands())
    if (isa<AddrSpaceCastInst>(operand))
      glue.emplace_back(operand);

  SmallVector<Value *, 3> arguments;
  auto getNextType = [&] { return stub.getArg(arguments.size())->getType(); };
  if (site.pointer)
    arguments.push_back(
        builder.CreateAddrSpaceCast(site.pointer, getNextType()));
  Value *expected = site.result == Result::Succeeded
                        ? builder.CreateLoad(site.type, site.expected)
                        : site.expected;
  for (Value *value : {expected, site.operand})
    if (value)
      arguments.push_back(toBits(builder, value));
  append_range(arguments, site.getCaptures());
  CallInst *call = builder.CreateCall(&stub, arguments);

  if (!call->getType()->isVoidTy()) {
    Value *result = buildResult(builder, site, call);
    for (User *user : original.users())
      if (site.result == Result::Pair && isa<ExtractValueInst>(user))
        glue.emplace_back(user);
    original.replaceAllUsesWith(result);
  }
  original.eraseFromParent();
  return call;
}

void gpuatomic::inlineCall(CallInst &call) {
  Function &function = *call.getFunction();
  // The callee's places must come to lie inside one of the caller's.
  if (DISubprogram *scope = function.getSubprogram();
      scope && !call.getDebugLoc())
    call.setDebugLoc(DILocation::get(call.getContext(), 0, 0, scope));
  InlineFunctionInfo info;
  InlineFunction(call, info, /*MergeAttributes=*/false, nullptr,
                 /*InsertLifetime=*/false);
}

void Splicer::inlineStub(Function &stub) {
  bool isConvergent = hasConvergentCall(stub);
  while (!stub.use_empty()) {
    auto *call = cast<CallInst>(stub.user_back());
    if (isConvergent)
      markConvergent(*call->getFunction());
    inlineCall(*call);
  }
  stub.eraseFromParent();
}

void Splicer::removeIdleGlue() {
  for (Value *value : reverse(glue)) {
    auto *added = cast_if_present<llvm::Instruction>(value);
    if (!added)
      continue;
    Value *source = isa<BitCastInst>(added) ? added->getOperand(0) : nullptr;
    if (Value *simpler =
            source ? simplifyInstruction(added, added->getDataLayout())
                   : nullptr)
      added->replaceAllUsesWith(simpler);
    if (!isInstructionTriviallyDead(added))
      continue;
    added->eraseFromParent();
    if (auto *cast = dyn_cast_if_present<BitCastInst>(source);
        cast && cast->use_empty())
      cast->eraseFromParent();
  }
}
