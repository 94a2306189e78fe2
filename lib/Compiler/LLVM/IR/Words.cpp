//===- Words.cpp - The memory that masked words reach ---------------------===//

#include "Compiler/LLVM/IR/Words.h"

#include "Compiler/LLVM/IR/BuiltIns.h"
#include "Compiler/LLVM/IR/Origins.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace gpuatomic;

constexpr Align wordAlignment = Align::Constant<4>();

void WordReach::add(Value *pointer) {
  for (Value *origin : getOrigins(pointer)) {
    auto *argument = dyn_cast<Argument>(origin);
    if (isa<GlobalVariable, AllocaInst>(origin) ||
        (argument && isKernel(*argument->getParent())))
      objects.insert(origin);
    else
      untraced |= getSpaces(origin, module);
  }
}

bool WordReach::mayReach(Value *object) const {
  return objects.contains(object) ||
         mayReachAny(getSpaces(object, module).summarize());
}

/// `type` and the bytes up to the next word, or null if there are none.
static StructType *getPadded(Type *type, const DataLayout &layout) {
  uint64_t bytes =
      offsetToAlignment(layout.getTypeAllocSize(type), wordAlignment);
  if (bytes == 0)
    return nullptr;
  return StructType::get(
      type, ArrayType::get(Type::getInt8Ty(type->getContext()), bytes));
}

static void pad(GlobalVariable &global) {
  const DataLayout &layout = global.getDataLayout();
  global.setAlignment(
      std::max(layout.getPreferredAlign(&global), wordAlignment));
  StructType *padded = global.hasInitializer()
                           ? getPadded(global.getValueType(), layout)
                           : nullptr;
  if (!padded)
    return;
  // Workgroup memory must stay without a first value.
  Constant *value = global.getInitializer();
  global.replaceInitializer(
      isa<UndefValue>(value)
          ? UndefValue::get(padded)
          : ConstantStruct::get(
                padded, value,
                Constant::getNullValue(padded->getElementType(1))));
}

static void pad(AllocaInst &alloca) {
  alloca.setAlignment(std::max(alloca.getAlign(), wordAlignment));
  if (StructType *padded =
          getPadded(alloca.getAllocatedType(), alloca.getDataLayout()))
    alloca.setAllocatedType(padded);
}

void WordReach::padObjects() {
  for (GlobalVariable &global : module.globals())
    if (!global.isConstant() && !global.getName().starts_with("llvm.") &&
        global.getValueType()->isSized() && mayReach(&global))
      pad(global);
  // Such a back end tests for private memory, and then needs no atomic.
  if (!getBackend(module).memoryModel.hasPrivateAtomics)
    return;
  for (Function &function : module)
    for (llvm::Instruction &instruction : instructions(function))
      if (auto *alloca = dyn_cast<AllocaInst>(&instruction);
          alloca && mayReach(alloca))
        pad(*alloca);
}
