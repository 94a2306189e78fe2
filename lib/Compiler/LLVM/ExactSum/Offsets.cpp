//===- Offsets.cpp - Pointers as distances --------------------------------===//

#include "Compiler/LLVM/ExactSum/Offsets.h"

#include "llvm/Analysis/Utils/Local.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;
using namespace gpuatomic;

Value *OffsetBuilder::getOffset(Value *pointer) {
  if (Value *known = offsets.lookup(pointer))
    return known;
  Value *offset = build(pointer);
  return offsets.try_emplace(pointer, offset).first->second;
}

Value *OffsetBuilder::build(Value *pointer) {
  IRBuilder<> builder(pointer->getContext());
  // A null or undefined pointer is outside every buffer.
  if (isa<Constant>(pointer))
    return builder.getInt64(uint64_t(1) << 63);
  if (isa<AddrSpaceCastInst, BitCastInst, FreezeInst>(pointer))
    return getOffset(cast<User>(pointer)->getOperand(0));
  if (!isa<GetElementPtrInst, SelectInst, PHINode>(pointer))
    return builder.getInt64(0);

  auto *step = cast<Instruction>(pointer);
  builder.SetInsertPoint(step);
  if (auto *phi = dyn_cast<PHINode>(step)) {
    PHINode *merged =
        builder.CreatePHI(builder.getInt64Ty(), phi->getNumIncomingValues());
    offsets[phi] = merged;
    for (auto [value, block] : zip(phi->incoming_values(), phi->blocks()))
      merged->addIncoming(getOffset(value), block);
    return merged;
  }
  if (auto *select = dyn_cast<SelectInst>(step)) {
    Value *whenTrue = getOffset(select->getTrueValue());
    return builder.CreateSelect(select->getCondition(), whenTrue,
                                getOffset(select->getFalseValue()));
  }
  Value *base = getOffset(step->getOperand(0));
  Value *added = emitGEPOffset(&builder, step->getDataLayout(), step,
                               /*NoAssumptions=*/true);
  return builder.CreateAdd(
      base, builder.CreateSExtOrTrunc(added, builder.getInt64Ty()));
}
