//===- PTXRegisters.cpp - The registers of inline PTX ---------------------===//

#include "Compiler/LLVM/Normalize/PTXRegisters.h"

#include "Compiler/LLVM/IR/Splice.h"
#include "Target/Backend.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace gpuatomic;

static SmallVector<Type *> getOutputTypes(CallInst &call) {
  if (auto *record = dyn_cast<StructType>(call.getType()))
    return SmallVector<Type *>(record->elements());
  return SmallVector<Type *>(!call.getType()->isVoidTy(), call.getType());
}

static std::string getOperandName(unsigned number) {
  return "$" + std::to_string(number);
}

PTXRegisters::PTXRegisters(CallInst &call, IRBuilder<> &builder)
    : call(call), builder(builder) {
  unsigned number = 0;
  for (Type *type : getOutputTypes(call)) {
    isUnderstood &= type->isSingleValueType();
    declare(getOperandName(number++),
            call.getDataLayout().getTypeSizeInBits(type));
  }
  Use *argument = call.arg_begin();
  for (const InlineAsm::ConstraintInfo &constraint :
       cast<InlineAsm>(call.getCalledOperand())->ParseConstraints()) {
    isUnderstood &= !constraint.isIndirect;
    if (constraint.Type != InlineAsm::isInput || !isUnderstood)
      continue;
    Value *value = *argument++;
    isUnderstood &= value->getType()->isSingleValueType();
    if (isUnderstood)
      values[getOperandName(number++)] = toBits(builder, value);
    // An input that is tied to an output is that output's first value.
    if (unsigned output = 0;
        isUnderstood && to_integer(constraint.Codes.front(), output))
      write({getOperandName(output)}, toBits(builder, value));
  }
}

void PTXRegisters::declare(StringRef name, unsigned bits) {
  auto [stem, rest] = name.split('<');
  unsigned count = 0;
  if (!rest.empty() && (rest.rtrim('>').getAsInteger(10, count) || count > 64))
    isUnderstood = false;
  else if (rest.empty())
    isUnderstood &=
        values.insert({name.str(), builder.getIntN(bits, 0)}).second;
  for (unsigned i = 0; isUnderstood && i < count; ++i)
    declare((stem + Twine(i)).str(), bits);
}

Value *PTXRegisters::readWord(StringRef word, unsigned bits) {
  Type *type = builder.getIntNTy(bits);
  if (auto found = values.find(word); found != values.end()) {
    // An operand with the constraint `n` is a number of any width.
    isUnderstood &= isa<ConstantInt>(found->second) ||
                    found->second->getType()->getIntegerBitWidth() >= bits;
    return builder.CreateSExtOrTrunc(found->second, type);
  }
  bool isNegative = word.consume_front("-");
  bool isFloat = word.consume_front_insensitive(bits == 64 ? "0d" : "0f");
  uint64_t number = 0;
  isUnderstood &=
      !word.getAsInteger(isFloat ? 16 : 0, number) && !(isFloat && isNegative);
  return builder.CreateSExtOrTrunc(
      builder.getInt64(isNegative ? -number : number), type);
}

Value *PTXRegisters::read(ArrayRef<StringRef> words, unsigned bits) {
  if (words.size() == 1)
    return readWord(words.front(), bits);
  Value *all = builder.getIntN(bits, 0);
  isUnderstood &= bits % words.size() == 0;
  uint64_t width = bits / words.size();
  for (size_t i = 0; isUnderstood && i < words.size(); ++i) {
    Value *part = builder.CreateZExt(readWord(words[i], width), all->getType());
    all = builder.CreateOr(builder.CreateShl(part, i * width), all);
  }
  return all;
}

void PTXRegisters::write(ArrayRef<StringRef> words, Value *value,
                         bool isSigned) {
  unsigned bits = value->getType()->getIntegerBitWidth();
  isUnderstood &= bits % words.size() == 0;
  uint64_t width = bits / words.size();
  for (auto [i, word] : enumerate(words)) {
    auto found = values.find(word);
    isUnderstood &= word == "_" || found != values.end();
    if (!isUnderstood || word == "_")
      continue;
    Value *part = i == 0 ? value : builder.CreateLShr(value, i * width);
    part = builder.CreateTrunc(part, builder.getIntNTy(width));
    found->second =
        builder.CreateIntCast(part, found->second->getType(), isSigned);
  }
}

/// The pointer whose address in `addressSpace` is `number`. Where there was one
/// before, it is used again, so that its origin stays known.
static Value *toPointer(IRBuilder<> &builder, Value *number,
                        unsigned addressSpace) {
  using namespace PatternMatch;
  const AddressSpaces &spaces = getCUDABackend().addressSpaces;
  Type *type = builder.getPtrTy(addressSpace);
  Value *pointer = nullptr;
  if (!match(number, m_TruncOrSelf(m_PtrToInt(m_Value(pointer)))))
    return builder.CreateIntToPtr(number, type);
  unsigned own = pointer->getType()->getPointerAddressSpace();
  // A global address is also its generic one.
  auto isFlat = [&](unsigned it) {
    return it == spaces.generic || it == spaces.global;
  };
  if (isFlat(own) ? !isFlat(addressSpace) || !number->getType()->isIntegerTy(64)
                  : own != addressSpace)
    return builder.CreateIntToPtr(number, type);
  return builder.CreateAddrSpaceCast(pointer, type);
}

Value *PTXRegisters::readAddress(StringRef text, unsigned addressSpace) {
  auto [base, offset] = text.trim("[] \t").split('+');
  auto found = values.find(base.trim());
  isUnderstood &= found != values.end();
  Value *pointer =
      toPointer(builder, isUnderstood ? found->second : builder.getInt64(0),
                addressSpace);
  if (offset.empty() || offset.trim() == "0")
    return pointer;
  return builder.CreatePtrAdd(pointer, readWord(offset.trim(), 64));
}

void PTXRegisters::guard(Value *condition, function_ref<void()> body) {
  auto before = values;
  BasicBlock *head = call.getParent();
  llvm::Instruction *end = SplitBlockAndInsertIfThen(
      condition, call.getIterator(), /*Unreachable=*/false);
  builder.SetInsertPoint(end);
  body();
  builder.SetInsertPoint(&call);
  for (const auto &[name, old] : before) {
    Value *&value = values[name];
    if (value == old)
      continue;
    PHINode *either = builder.CreatePHI(old->getType(), 2);
    either->addIncoming(old, head);
    either->addIncoming(value, end->getParent());
    value = either;
  }
}

Value *PTXRegisters::getResult() {
  Value *result = PoisonValue::get(call.getType());
  for (auto [i, type] : enumerate(getOutputTypes(call))) {
    Value *part = fromBits(builder, values[getOperandName(i)], type);
    result = call.getType()->isStructTy()
                 ? builder.CreateInsertValue(result, part, unsigned(i))
                 : part;
  }
  return result;
}
