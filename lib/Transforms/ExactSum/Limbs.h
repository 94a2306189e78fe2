//===- Limbs.h - Floats as digits of one long integer -----------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_EXACTSUM_LIMBS_H
#define GPUATOMIC_LIB_TRANSFORMS_EXACTSUM_LIMBS_H

#include "Transforms/FloatFormat.h"

namespace gpuatomic {

/// Every finite float is a whole multiple of the smallest subnormal. A sum of
/// them is held in i64 limbs, each worth 2^28 times the one before. An addend
/// gives digits of at most 2^28 to a few adjacent limbs, so no carry is needed
/// until the end.
class Limbs {
public:
  /// A limb overflows at twice this many addends.
  static constexpr uint64_t maxAddends = uint64_t(1) << 34;

  explicit Limbs(mlir::Type floatType);

  unsigned getCount() const { return count; }
  unsigned getDigitsPerAddend() const { return digitsPerAddend; }
  const FloatFormat &getFormat() const { return format; }

  struct Digits {
    /// The limb of the first digit, as an i32.
    mlir::Value limb;
    llvm::SmallVector<mlir::Value, 3> values;
  };
  /// Splits the bits of a finite float. The first digit is always positive, so
  /// a cell has had an addend exactly if one of its limbs is not zero. That
  /// tells an untouched -0 from one to which x and -x were added.
  Digits split(Emitter &emit, mlir::Value bits) const;

  using LoadLimb = llvm::function_ref<mlir::Value(mlir::Value)>;
  /// Tells whether the cell has had an addend.
  mlir::Value isReached(Emitter &emit, LoadLimb loadLimb) const;
  /// The bits of the float nearest to the limbs plus the float `first`.
  mlir::Value addTo(Emitter &emit, LoadLimb loadLimb, mlir::Value first) const;

private:
  /// The same for a finite `first`.
  mlir::Value round(Emitter &emit, LoadLimb loadLimb, mlir::Value first) const;

  FloatFormat format;
  unsigned count, digitsPerAddend;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_EXACTSUM_LIMBS_H
