//===- Intrinsics.cpp - Intrinsics as an older LLVM has them --------------===//

#include "Compiler/LLVM/Versions/Versions.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace gpuatomic;

namespace {
struct Rename {
  /// The first version with the new name.
  unsigned since;
  StringLiteral newName, oldName;
};
} // namespace

/// These have the same arguments under both names.
static constexpr Rename renames[] = {
    {18, "stacksave.p0", "stacksave"},
    {18, "stackrestore.p0", "stackrestore"},
    {19, "va_start.p0", "va_start"},
    {19, "va_end.p0", "va_end"},
    {21, "nvvm.barrier.cta.sync.aligned.all", "nvvm.bar.sync"},
    {21, "nvvm.barrier.cta.sync.aligned.count", "nvvm.barrier"},
    {21, "nvvm.barrier.cta.sync.all", "nvvm.barrier.sync"},
    {21, "nvvm.barrier.cta.sync.count", "nvvm.barrier.sync.cnt"},
    {21, "nvvm.fabs.f32", "nvvm.fabs.f"},
    {21, "nvvm.fabs.ftz.f32", "nvvm.fabs.ftz.f"},
    {21, "nvvm.fabs.f64", "nvvm.fabs.d"},
    {22, "nvvm.ex2.approx.f32", "nvvm.ex2.approx.f"},
    {22, "nvvm.ex2.approx.ftz.f32", "nvvm.ex2.approx.ftz.f"},
};

static CallInst *callByName(IRBuilder<> &builder, const Twine &name,
                            Type *result, ArrayRef<Value *> arguments) {
  auto *type = FunctionType::get(
      result, map_to_vector(arguments, [](Value *it) { return it->getType(); }),
      false);
  return builder.CreateCall(
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(name.str(),
                                                                 type),
      arguments);
}

/// The size of -1 stands for the whole variable.
static Value *addSize(CallInst &marker, IRBuilder<> &builder, StringRef name) {
  Value *variable = marker.getArgOperand(0);
  return callByName(builder, name, marker.getType(),
                    {builder.getInt64(-1), variable});
}

/// What stands for a call of `name` in `version`, or null if the call can stay.
static Value *respell(CallInst &call, StringRef name, unsigned version) {
  IRBuilder<> builder(&call);
  if (version < 22 && name.starts_with("llvm.lifetime."))
    return addSize(call, builder, name);
  if (version < 19 && name == "llvm.nvvm.activemask") {
    CallInst *mask = builder.CreateCall(
        InlineAsm::get(call.getFunctionType(), "activemask.b32 $0;", "=r",
                       /*hasSideEffects=*/true));
    mask->setConvergent();
    return mask;
  }
  auto *first =
      call.arg_empty() ? nullptr : dyn_cast<Constant>(call.getArgOperand(0));
  bool isBarrier0 = first && first->isNullValue();
  if (version < 21 && isBarrier0 &&
      name == "llvm.nvvm.barrier.cta.sync.aligned.all")
    return callByName(builder, "llvm.nvvm.barrier0", call.getType(), {});
  if (StringRef verb = name; version < 22 && isBarrier0 &&
                             verb.consume_front("llvm.nvvm.barrier.cta.red.") &&
                             verb.consume_back(".aligned.all")) {
    Type *word = builder.getInt32Ty();
    Value *vote = builder.CreateZExt(call.getArgOperand(1), word);
    return builder.CreateTrunc(
        callByName(builder, "llvm.nvvm.barrier0." + verb, word, vote),
        call.getType());
  }
  for (const Rename &rename : renames)
    if (version < rename.since && name.drop_front(5) == rename.newName)
      return callByName(builder, "llvm." + rename.oldName, call.getType(),
                        SmallVector<Value *>(call.args()));
  return nullptr;
}

void gpuatomic::downgradeIntrinsics(Module &module, unsigned version) {
  for (Function *function : to_vector(make_pointer_range(module))) {
    if (!function->isIntrinsic())
      continue;
    // A reader gives each intrinsic that it knows its own attributes.
    function->setAttributes({});
    std::string name = function->getName().str();
    function->setName("");
    for (User *user : make_early_inc_range(function->users())) {
      auto *call = dyn_cast<CallInst>(user);
      if (Value *older = call ? respell(*call, name, version) : nullptr) {
        call->replaceAllUsesWith(older);
        call->eraseFromParent();
      }
    }
    if (function->use_empty())
      function->eraseFromParent();
    else
      function->setName(name);
  }
}
