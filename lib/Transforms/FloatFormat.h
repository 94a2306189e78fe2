//===- FloatFormat.h - The fields of a float's bits -------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_FLOATFORMAT_H
#define GPUATOMIC_LIB_TRANSFORMS_FLOATFORMAT_H

#include "Transforms/Emitter.h"

namespace gpuatomic {

struct FloatFormat {
  explicit FloatFormat(mlir::Type type)
      : bits(type.getIntOrFloatBitWidth()),
        fractionBits(llvm::cast<mlir::FloatType>(type).getFPMantissaWidth() -
                     1) {}

  int64_t getSignBit() const { return int64_t(uint64_t(1) << (bits - 1)); }
  int64_t getMagnitudeMask() const {
    return int64_t(uint64_t(getSignBit()) - 1);
  }
  int64_t getImplicitBit() const { return int64_t(1) << fractionBits; }
  int64_t getFractionMask() const { return getImplicitBit() - 1; }
  int64_t getInfinity() const { return getMagnitudeMask() - getFractionMask(); }
  int64_t getQuietNaN() const { return getInfinity() | getImplicitBit() / 2; }
  int64_t getMaxExponentField() const { return getInfinity() >> fractionBits; }

  mlir::Value getMagnitude(Emitter &emit, mlir::Value floatBits) const {
    return emit.bitAnd(floatBits, getMagnitudeMask());
  }
  mlir::Value isFinite(Emitter &emit, mlir::Value floatBits) const {
    return emit.lt(getMagnitude(emit, floatBits), getInfinity());
  }
  mlir::Value isNaN(Emitter &emit, mlir::Value floatBits) const {
    return emit.lt(getInfinity(), getMagnitude(emit, floatBits));
  }

  unsigned bits;
  unsigned fractionBits;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_FLOATFORMAT_H
