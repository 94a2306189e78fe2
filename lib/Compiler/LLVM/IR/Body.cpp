//===- Body.cpp - A kernel's code as a logical thread ---------------------===//

#include "Compiler/LLVM/IR/Body.h"

#include "Compiler/LLVM/IR/BuiltIns.h"
#include "Compiler/LLVM/IR/Flatten.h"
#include "Compiler/LLVM/IR/Parameters.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using gpuatomic::BuiltIn;
using gpuatomic::PassedQuery;

static Function *cloneForThread(Function &kernel, Type *result,
                                ArrayRef<PassedQuery> queries) {
  SmallVector<Type *> ids(queries.size(),
                          Type::getInt64Ty(kernel.getContext()));
  Function *copy = gpuatomic::cloneWithArguments(
      kernel, kernel.getName() + ".thread", result, ids);
  copy->setCallingConv(CallingConv::C);
  for (Argument &argument : copy->args()) {
    // The driver reaches the same memory.
    argument.removeAttr(Attribute::NoAlias);
    // A struct that a thread changes is copied for each logical thread.
    if (argument.hasByValAttr() && gpuatomic::isOnlyLoaded(argument))
      argument.removeAttr(Attribute::ByVal);
  }
  gpuatomic::replaceLaunchQueries(
      *copy, [&](BuiltIn::Kind kind, unsigned dimension) -> Value * {
        size_t position =
            find(queries, PassedQuery(kind, dimension)) - queries.begin();
        return position < queries.size()
                   ? copy->getArg(kernel.arg_size() + position)
                   : nullptr;
      });
  return copy;
}

/// Leads each return that has no value to one new block, which it gives.
static BasicBlock *joinReturns(Function &function) {
  BasicBlock *joined = BasicBlock::Create(function.getContext(), "", &function);
  for (BasicBlock &block : function) {
    auto *exit = dyn_cast_if_present<ReturnInst>(block.getTerminator());
    if (!exit || exit->getReturnValue())
      continue;
    IRBuilder<>(exit).CreateBr(joined);
    exit->eraseFromParent();
  }
  return joined;
}

Function *gpuatomic::outlineBody(Function &kernel,
                                 ArrayRef<PassedQuery> queries,
                                 ArrayRef<Function *> recorded) {
  IRBuilder<> builder(kernel.getContext());
  if (recorded.empty())
    return cloneForThread(kernel, builder.getVoidTy(), queries);

  SmallVector<Type *> parts;
  DenseMap<Function *, unsigned> firstPart;
  for (Function *callee : recorded) {
    firstPart[callee] = parts.size();
    parts.push_back(builder.getInt1Ty());
    append_range(parts, callee->getFunctionType()->params());
  }
  StructType *type = StructType::get(kernel.getContext(), parts);
  Function *body = cloneForThread(kernel, type, queries);

  builder.SetInsertPointPastAllocas(body);
  auto record = map_to_vector(
      parts, [&](Type *part) -> Value * { return builder.CreateAlloca(part); });
  // Left unset, a part would keep the last thread's value alive in the driver's
  // loop.
  for (auto [part, variable] : zip(parts, record))
    builder.CreateStore(Constant::getNullValue(part), variable);
  for (llvm::Instruction &it : make_early_inc_range(instructions(*body))) {
    auto *call = dyn_cast<CallInst>(&it);
    if (!call || !firstPart.contains(call->getCalledFunction()))
      continue;
    unsigned part = firstPart[call->getCalledFunction()];
    builder.SetInsertPoint(call);
    builder.CreateStore(builder.getTrue(), record[part]);
    for (Value *argument : call->args())
      builder.CreateStore(argument, record[++part]);
    call->eraseFromParent();
  }
  builder.SetInsertPoint(joinReturns(*body));
  builder.CreateAggregateRet(map_to_vector(zip(parts, record),
                                           [&](auto part) -> Value * {
                                             return builder.CreateLoad(
                                                 std::get<0>(part),
                                                 std::get<1>(part));
                                           })
                                 .data(),
                             parts.size());
  return body;
}

void gpuatomic::sinkCalls(Function &body, Function *callee) {
  for (User *user : callee->users())
    if (auto *call = cast<CallInst>(user); call->getFunction() == &body)
      call->moveBefore(call->getParent()->getTerminator()->getIterator());
}

/// Tells whether `instruction` is harmless even in a thread that does not
/// exist.
static bool isHarmless(Instruction &instruction, Function &kernel) {
  if (auto *call = dyn_cast<CallBase>(&instruction))
    return gpuatomic::getBuiltIn(*call).isLaunchQuery() ||
           (gpuatomic::getBuiltIn(*call).kind == BuiltIn::Kind::Pure &&
            isSafeToSpeculativelyExecute(call));
  if (auto *load = dyn_cast<LoadInst>(&instruction)) {
    auto *from = dyn_cast<Argument>(
        load->getPointerOperand()->stripInBoundsConstantOffsets());
    return from && from->getArgNo() < kernel.arg_size() &&
           kernel.getArg(from->getArgNo())->hasByValAttr();
  }
  return isa<PHINode, BranchInst, ReturnInst>(instruction) ||
         isSafeToSpeculativelyExecute(&instruction);
}

Function *gpuatomic::outlineGuard(Function &kernel,
                                  ArrayRef<PassedQuery> queries) {
  IRBuilder<> builder(kernel.getContext());
  Function *guard = cloneForThread(kernel, builder.getInt1Ty(), queries);
  for (BasicBlock &block : *guard) {
    auto work = find_if_not(
        block, [&](llvm::Instruction &it) { return isHarmless(it, kernel); });
    if (work == block.end())
      continue;
    changeToUnreachable(&*work);
    block.getTerminator()->eraseFromParent();
    builder.SetInsertPoint(&block);
    builder.CreateRet(builder.getTrue());
  }
  builder.SetInsertPoint(joinReturns(*guard));
  builder.CreateRet(builder.getFalse());
  removeUnreachableBlocks(*guard);
  // A thread that does not exist may overflow, and must not branch on poison.
  for (llvm::Instruction &instruction : instructions(*guard)) {
    instruction.dropPoisonGeneratingAnnotations();
    instruction.dropUBImplyingAttrsAndMetadata();
  }
  return guard;
}
