//===- Parameters.cpp - The values that a launch passes -------------------===//

#include "Compiler/LLVM/IR/Parameters.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace gpuatomic;

bool gpuatomic::isAggregate(const Argument &argument) {
  return argument.hasByValAttr() || argument.getType()->isAggregateType() ||
         argument.getType()->isIntegerTy(128);
}

Type *gpuatomic::getPassedType(const Argument &argument) {
  return argument.hasByValAttr() ? argument.getParamByValType()
                                 : argument.getType();
}

static void flatten(const ArgumentField &whole,
                    SmallVectorImpl<ArgumentField> &fields) {
  const DataLayout &layout = whole.argument->getParent()->getDataLayout();
  auto visit = [&](Type *type, uint64_t offset) {
    flatten({whole.argument, type, whole.offset + offset}, fields);
  };
  if (layout.getTypeAllocSize(whole.type).isZero())
    return;
  if (auto *record = dyn_cast<StructType>(whole.type)) {
    for (auto [i, type] : enumerate(record->elements()))
      visit(type, layout.getStructLayout(record)->getElementOffset(i));
  } else if (auto *array = dyn_cast<ArrayType>(whole.type)) {
    Type *type = array->getElementType();
    for (uint64_t i = 0;
         i < array->getNumElements() && fields.size() <= maxParameters; ++i)
      visit(type, i * layout.getTypeAllocSize(type));
  } else if (whole.type->isIntegerTy(128)) {
    for (uint64_t offset : {0, 8})
      visit(Type::getInt64Ty(whole.type->getContext()), offset);
  } else {
    fields.push_back(whole);
  }
}

SmallVector<ArgumentField> gpuatomic::getFields(Function &kernel) {
  SmallVector<ArgumentField> fields;
  for (Argument &argument : kernel.args())
    if (getPassedType(argument)->isSized())
      flatten({&argument, getPassedType(argument), 0}, fields);
  return fields;
}

bool gpuatomic::isOnlyLoaded(const Argument &argument) {
  SmallVector<const Value *> pointers = {&argument};
  while (!pointers.empty()) {
    for (const Use &use : pointers.pop_back_val()->uses()) {
      auto *copy = dyn_cast<MemTransferInst>(use.getUser());
      if (isa<GetElementPtrInst, AddrSpaceCastInst>(use.getUser()))
        pointers.push_back(use.getUser());
      else if (!isa<LoadInst>(use.getUser()) &&
               !(copy && &use == &copy->getRawSourceUse()))
        return false;
    }
  }
  return true;
}

std::optional<ArgumentField> gpuatomic::getReadField(Value *value) {
  auto *read = dyn_cast<Instruction>(value);
  if (!read)
    return std::nullopt;
  const DataLayout &layout = read->getDataLayout();
  if (auto *load = dyn_cast<LoadInst>(read); load && load->isSimple()) {
    APInt offset(layout.getIndexTypeSizeInBits(load->getPointerOperandType()),
                 0);
    auto *argument = dyn_cast<Argument>(
        load->getPointerOperand()->stripAndAccumulateConstantOffsets(
            layout, offset, /*AllowNonInbounds=*/true));
    if (!argument || !argument->hasByValAttr() ||
        offset.uge(layout.getTypeAllocSize(argument->getParamByValType())))
      return std::nullopt;
    return ArgumentField{argument, value->getType(), offset.getZExtValue()};
  }

  uint64_t offset = 0;
  Value *whole = value;
  while (auto *part = dyn_cast<ExtractValueInst>(whole)) {
    whole = part->getAggregateOperand();
    IRBuilder<> builder(value->getContext());
    SmallVector<Value *> indices = {builder.getInt32(0)};
    for (unsigned index : part->indices())
      indices.push_back(builder.getInt32(index));
    offset += layout.getIndexedOffsetInType(whole->getType(), indices);
  }
  if (auto *argument = dyn_cast<Argument>(whole))
    return ArgumentField{argument, value->getType(), offset};
  std::optional<ArgumentField> outer =
      whole != value ? getReadField(whole) : std::nullopt;
  if (!outer)
    return std::nullopt;
  return ArgumentField{outer->argument, value->getType(),
                       outer->offset + offset};
}
