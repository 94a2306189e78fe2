//===- Addresses.cpp - The forms of addresses in LLVM IR ------------------===//

#include "Compiler/LLVM/IR/Addresses.h"

#include "llvm/IR/Operator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using gpuatomic::LLVMAddresses;

std::optional<LLVMAddresses::Sum> LLVMAddresses::expand(Value *value) {
  if (auto *cast = dyn_cast<AddrSpaceCastOperator>(value))
    return Sum{{{cast->getPointerOperand(), 1}}};
  if (auto *address = dyn_cast<GEPOperator>(value)) {
    APInt offset(layout.getIndexTypeSizeInBits(value->getType()), 0);
    SmallMapVector<Value *, APInt, 4> indices;
    if (!address->collectOffset(layout, offset.getBitWidth(), indices, offset))
      return std::nullopt;
    Sum sum = {{{address->getPointerOperand(), 1}},
               uint64_t(offset.getSExtValue())};
    for (const auto &[index, factor] : indices)
      sum.terms.push_back({index, factor.getSExtValue()});
    return sum;
  }
  if (!value->getType()->isIntegerTy(32) && !value->getType()->isIntegerTy(64))
    return std::nullopt;

  Value *a, *b;
  const APInt *constant;
  if (match(value, m_APInt(constant)))
    return Sum{{}, uint64_t(constant->getSExtValue())};
  // The mask is how LLVM spells the casts of an i64 to i32 and back. The two
  // extensions of less than a byte are too near to pass for one.
  if ((match(value, m_ZExtOrSExt(m_Value(a))) &&
       a->getType()->getScalarSizeInBits() >= 8) ||
      match(value, m_Trunc(m_Value(a))) ||
      match(value, m_And(m_Value(a), m_SpecificInt(UINT32_MAX))))
    return Sum{{{a, 1}}, 0, /*isCast=*/true};
  if (match(value, m_AddLike(m_Value(a), m_Value(b))))
    return Sum{{{a, 1}, {b, 1}}};
  if (match(value, m_Sub(m_Value(a), m_Value(b))))
    return Sum{{{a, 1}, {b, -1}}};
  if (match(value, m_Shl(m_Value(a), m_APInt(constant))))
    return Sum{{{a, 1ULL << constant->getLimitedValue(63)}}};
  if (!match(value, m_Mul(m_Value(a), m_Value(b))))
    return std::nullopt;
  if (match(b, m_APInt(constant)))
    return Sum{{{a, constant->getSExtValue()}}};
  if (!uniformity.estimateStride(b).isShared())
    std::swap(a, b);
  if (!uniformity.estimateStride(b).isShared())
    return std::nullopt;
  return Sum{{{a, getStride(b)}, {b, 0}}};
}

gpuatomic::AddressInput LLVMAddresses::describe(Value *value) {
  if (uniformity.isSameInWorkgroup(value))
    return {};
  return {unsigned(layout.getTypeSizeInBits(value->getType())),
          uniformity.estimateStride(value).isShared()};
}
