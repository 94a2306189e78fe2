//===- LibraryCalls.cpp - The atomic calls that take a size ---------------===//

#include "Compiler/LLVM/Normalize/Normalize.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace gpuatomic;

/// The arguments after the size and the cell: `v` points to a value that is
/// stored, `r` to room for the old one, `e` to the expected one, and `o` is an
/// order.
static StringRef getSignature(StringRef name) {
  return StringSwitch<StringRef>(name)
      .Case("__atomic_load", "ro")
      .Case("__atomic_store", "vo")
      .Case("__atomic_exchange", "vro")
      .Case("__atomic_compare_exchange", "evoo")
      .Default("");
}

/// Gives 0 if the call is not of that form, or no GPU has its size.
static uint64_t getSize(CallInst &call, StringRef signature) {
  if (signature.empty() || call.arg_size() != signature.size() + 2)
    return 0;
  for (auto [role, argument] : zip(signature, drop_begin(call.args(), 2)))
    if (argument->getType()->isPointerTy() == (role == 'o'))
      return 0;
  auto *size = dyn_cast<ConstantInt>(call.getArgOperand(0));
  uint64_t bytes = size ? size->getLimitedValue() : 0;
  return isPowerOf2_64(bytes) && bytes <= 16 ? bytes : 0;
}

static CallInst *specialize(CallInst &call, StringRef signature,
                            uint64_t bytes) {
  IRBuilder<> builder(&call);
  Type *bits = builder.getIntNTy(8 * bytes);
  SmallVector<Value *> arguments = {call.getArgOperand(1)};
  Value *room = nullptr;
  for (auto [role, use] : zip(signature, drop_begin(call.args(), 2))) {
    // On SPIR the cast for the call may name the wrong memory.
    auto *cast = dyn_cast<AddrSpaceCastOperator>(use.get());
    Value *value = cast ? cast->getPointerOperand() : use.get();
    if (role == 'r')
      room = value;
    else if (role == 'v')
      arguments.push_back(builder.CreateAlignedLoad(
          bits, value, value->getPointerAlignment(call.getDataLayout())));
    else
      arguments.push_back(use);
  }
  auto *type = FunctionType::get(
      room ? bits : call.getType(),
      map_to_vector(arguments, [](Value *it) { return it->getType(); }), false);
  std::string name =
      (call.getCalledOperand()->getName() + "_" + Twine(bytes)).str();
  CallInst *sized = builder.CreateCall(
      call.getModule()->getOrInsertFunction(name, type), arguments);
  if (room)
    builder.CreateAlignedStore(sized, room,
                               room->getPointerAlignment(call.getDataLayout()));
  else
    call.replaceAllUsesWith(sized);
  return sized;
}

void gpuatomic::specializeLibraryCalls(Function &function,
                                       NoteReplacement note) {
  for (llvm::Instruction &it : make_early_inc_range(instructions(function))) {
    auto *call = dyn_cast<CallInst>(&it);
    Function *callee = call ? call->getCalledFunction() : nullptr;
    if (!callee || !callee->isDeclaration())
      continue;
    StringRef signature = getSignature(callee->getName());
    uint64_t bytes = getSize(*call, signature);
    if (bytes == 0 || (signature.contains('r') && !call->use_empty()))
      continue;
    note(*call, *specialize(*call, signature, bytes));
    call->eraseFromParent();
  }
}
