//===- Workarounds.cpp - For LLVM 22's SPIR-V back end --------------------===//

#include "Compiler/LLVM/IR/Workarounds.h"

#include "Compiler/LLVM/IR/Flatten.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

static CastInst *asResize(Value *value) {
  return isa<TruncInst, ZExtInst, SExtInst>(value) ? cast<CastInst>(value)
                                                   : nullptr;
}

/// Looks through a trip to a float and back.
static Value *getSource(CastInst &cast) {
  using namespace PatternMatch;
  Value *source = cast.getOperand(0), *bits = nullptr;
  while (match(source, m_BitCast(m_BitCast(m_Value(bits)))) &&
         bits->getType() == source->getType())
    source = bits;
  return source;
}

static Value *fold(CastInst &outer, CastInst &inner) {
  IRBuilder<> builder(&outer);
  Type *type = outer.getType();
  unsigned bits = type->getScalarSizeInBits();
  unsigned middleBits = inner.getType()->getScalarSizeInBits();
  Value *resized =
      builder.CreateIntCast(inner.getOperand(0), type, isa<SExtInst>(inner));
  if (isa<ZExtInst>(outer) && !isa<ZExtInst>(inner))
    return builder.CreateAnd(resized, APInt::getLowBitsSet(bits, middleBits));
  if (isa<SExtInst>(outer) && isa<TruncInst>(inner))
    return builder.CreateAShr(builder.CreateShl(resized, bits - middleBits),
                              bits - middleBits);
  return resized;
}

void gpuatomic::foldCastPairs(Function &function) {
  if (function.isDeclaration())
    return;
  // Definitions come before their uses, so a longer chain folds link by link.
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function)) {
    for (Instruction &instruction : make_early_inc_range(*block)) {
      CastInst *outer = asResize(&instruction);
      CastInst *inner = outer ? asResize(getSource(*outer)) : nullptr;
      if (!inner)
        continue;
      outer->replaceAllUsesWith(fold(*outer, *inner));
      outer->eraseFromParent();
      if (inner->use_empty())
        inner->eraseFromParent();
    }
  }
}

void gpuatomic::pinCellTypes(Function &function) {
  if (none_of(instructions(function), [](Instruction &instruction) {
        auto *address = dyn_cast<GetElementPtrInst>(&instruction);
        return address && address->getResultElementType()->isPointerTy();
      }))
    return;
  for (Instruction &instruction : instructions(function)) {
    if (!isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction))
      continue;
    IRBuilder<> builder(&instruction);
    Use &cell = instruction.getOperandUse(0);
    cell.set(builder.CreatePtrAdd(cell, builder.getInt64(0)));
  }
}

void gpuatomic::pinVariableTypes(Function &function) {
  for (Instruction &instruction : instructions(function)) {
    auto *alloca = dyn_cast<AllocaInst>(&instruction);
    if (!alloca)
      continue;
    auto *count = dyn_cast<ConstantInt>(alloca->getArraySize());
    if (count && !count->isOne())
      alloca->setAllocatedType(
          ArrayType::get(alloca->getAllocatedType(), count->getZExtValue()));
    IRBuilder<> builder(alloca->getNextNode());
    if (count)
      alloca->setOperand(0, builder.getInt32(1));
    if (!alloca->getAllocatedType()->isAggregateType())
      continue;
    Value *start = builder.CreatePtrAdd(alloca, builder.getInt64(0));
    alloca->replaceUsesWithIf(start, [](Use &use) {
      return !isa<GetElementPtrInst, LifetimeIntrinsic>(use.getUser());
    });
  }
}

/// Tells whether `a * b` is above `limit`, all unsigned, from the halves of the
/// factors.
static Value *productExceeds(IRBuilder<> &builder, Value *a, Value *b,
                             Value *limit) {
  unsigned half = divideCeil(a->getType()->getScalarSizeInBits(), 2);
  for (Value **x : {&a, &b, &limit})
    *x = builder.CreateZExt(*x, (*x)->getType()->getWithNewBitWidth(2 * half));
  auto high = [&](Value *x) { return builder.CreateLShr(x, half); };
  auto isWide = [&](Value *x) { return builder.CreateIsNotNull(high(x)); };
  // If one factor is narrow, one of these terms is 0 and the other fits.
  Value *middle = builder.CreateAdd(builder.CreateMul(high(a), b),
                                    builder.CreateMul(a, high(b)));
  Value *product = builder.CreateMul(a, b);
  return builder.CreateOr(
      {builder.CreateAnd(isWide(a), isWide(b)), isWide(middle),
       builder.CreateICmpULT(product, builder.CreateShl(middle, half)),
       builder.CreateICmpUGT(product, limit)});
}

static Value *buildOverflow(IRBuilder<> &builder, WithOverflowInst &call,
                            Value *result) {
  Value *a = call.getLHS(), *b = call.getRHS();
  Type *type = result->getType();
  auto isNegative = [&](Value *x) { return builder.CreateIsNeg(x); };
  auto signsDiffer = [&](Value *x, Value *y) {
    return isNegative(builder.CreateXor(x, y));
  };
  if (call.getBinaryOp() == Instruction::Add)
    return call.isSigned() ? builder.CreateAnd(signsDiffer(result, a),
                                               signsDiffer(result, b))
                           : builder.CreateICmpULT(result, a);
  if (call.getBinaryOp() == Instruction::Sub)
    return call.isSigned()
               ? builder.CreateAnd(signsDiffer(result, a), signsDiffer(a, b))
               : builder.CreateICmpULT(a, b);

  // The largest magnitude of a product that fits.
  Value *limit = Constant::getAllOnesValue(type);
  if (call.isSigned()) {
    limit = builder.CreateAdd(builder.CreateLShr(limit, 1),
                              builder.CreateZExt(signsDiffer(a, b), type));
    for (Value **x : {&a, &b})
      *x = builder.CreateSelect(isNegative(*x), builder.CreateNeg(*x), *x);
  }
  return productExceeds(builder, a, b, limit);
}

void gpuatomic::expandOverflowIntrinsics(Function &function) {
  for (Instruction &instruction :
       make_early_inc_range(instructions(function))) {
    auto *call = dyn_cast<WithOverflowInst>(&instruction);
    if (!call)
      continue;
    IRBuilder<> builder(call);
    Value *result = builder.CreateBinOp(call->getBinaryOp(), call->getLHS(),
                                        call->getRHS());
    Value *overflows = buildOverflow(builder, *call, result);
    Value *pair =
        builder.CreateInsertValue(PoisonValue::get(call->getType()), result, 0);
    call->replaceAllUsesWith(builder.CreateInsertValue(pair, overflows, 1));
    call->eraseFromParent();
  }
}

/// Tells whether `value` is a number and a flag, as a compare-exchange gives.
static bool isFlagged(const Value &value) {
  auto *type = dyn_cast<StructType>(value.getType());
  return type && type->getNumElements() == 2 &&
         type->getElementType(1)->isIntegerTy(1);
}

/// Builds what `whole`, a phi, a select or a freeze, does to one field.
static Value *buildField(Instruction &whole, unsigned field) {
  auto extract = [&](Value *pair, Instruction *before) {
    return IRBuilder<>(before).CreateExtractValue(pair, field);
  };
  IRBuilder<> builder(&whole);
  if (isa<FreezeInst>(whole))
    return builder.CreateFreeze(extract(whole.getOperand(0), &whole));
  if (auto *select = dyn_cast<SelectInst>(&whole)) {
    Value *chosen = extract(select->getTrueValue(), &whole);
    return builder.CreateSelect(select->getCondition(), chosen,
                                extract(select->getFalseValue(), &whole));
  }
  auto &phi = cast<PHINode>(whole);
  PHINode *part = builder.CreatePHI(phi.getType()->getStructElementType(field),
                                    phi.getNumIncomingValues());
  for (auto [pair, from] : zip(phi.incoming_values(), phi.blocks()))
    part->addIncoming(is_contained(part->blocks(), from)
                          ? part->getIncomingValueForBlock(from)
                          : extract(pair, from->getTerminator()),
                      from);
  return part;
}

void gpuatomic::splitFlaggedValues(Function &function) {
  SmallVector<WeakTrackingVH> wholes;
  for (Instruction &whole : make_early_inc_range(instructions(function))) {
    if (!isa<PHINode, SelectInst, FreezeInst>(whole) || !isFlagged(whole))
      continue;
    Value *fields[] = {buildField(whole, 0), buildField(whole, 1)};
    IRBuilder<> builder(whole.getParent(), *whole.getInsertionPointAfterDef());
    Value *pair = PoisonValue::get(whole.getType());
    for (unsigned field : {0, 1})
      pair = builder.CreateInsertValue(pair, fields[field], field);
    whole.replaceAllUsesWith(pair);
    whole.eraseFromParent();
    wholes.push_back(pair);
  }
  if (wholes.empty())
    return;
  forwardInsertedValues(function);
  for (Instruction &part : make_early_inc_range(instructions(function)))
    if (isa<ExtractValueInst>(part) && part.use_empty())
      part.eraseFromParent();
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(wholes);
}
