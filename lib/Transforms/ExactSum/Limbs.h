//===- Limbs.h - Floats as digits of one long integer -----------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_EXACTSUM_LIMBS_H
#define GPUATOMIC_LIB_TRANSFORMS_EXACTSUM_LIMBS_H

#include "Transforms/FloatFormat.h"
#include "gpuatomic/Bundle/Expr.h"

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

  /// The largest digit that each of so many addends may give to one limb.
  static Expr getDigitLimit(const Expr &addends);
  /// Moves the last digit into the one before if that stays within `limit`, and
  /// positive if it is the first. A last digit of zero needs no atomic.
  void mergeLastDigit(Emitter &emit, Digits &digits, mlir::Value limit) const;

  /// With more limbs than this in all, each addend flags the limb of its first
  /// digit, and the last step visits only those. Fewer are soon read whole, and
  /// may fit in workgroup memory, where any more work would show.
  static constexpr int64_t maxUnflaggedLimbs = 1 << 15;
  /// One for each limb that a first digit can have.
  unsigned countFlags() const { return count - digitsPerAddend + 1; }
  /// The digits of a zero fit any limb. This puts them where those of 1 lie,
  /// so that they do not stretch the range of most data.
  void centerZero(Emitter &emit, Digits &digits, mlir::Value bits) const;

  /// The limbs that may be other than zero, as i32s.
  struct Range {
    mlir::Value begin, end;
  };
  using Load = llvm::function_ref<mlir::Value(mlir::Value)>;
  Range findRange(Emitter &emit, mlir::Value isFlagged, Load loadFlag) const;
  /// Tells whether the cell has had an addend.
  static mlir::Value isReached(Emitter &emit, Range range, Load loadLimb);
  /// The bits of the float nearest to the limbs plus the float `first`.
  mlir::Value addTo(Emitter &emit, Range range, Load loadLimb,
                    mlir::Value first) const;

private:
  /// The same for a finite `first`.
  mlir::Value round(Emitter &emit, Range range, Load loadLimb,
                    mlir::Value first) const;
  void moveZero(Emitter &emit, Digits &digits, mlir::Value bits,
                Emitter::Operand limb) const;

  FloatFormat format;
  unsigned count, digitsPerAddend;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_EXACTSUM_LIMBS_H
