//===- Reference.h - What one operation does to one cell --------*- C++ -*-===//
//
// Values are bit patterns in the low bits of a word. A complex<f32> has its
// real part in the low half.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_LIB_CHECK_REFERENCE_H
#define GPUATOMIC_LIB_CHECK_REFERENCE_H

#include "Check/Case.h"
#include "llvm/ADT/APFloat.h"

namespace gpuatomic::check {

/// One thread's visit to one cell.
struct Access {
  uint64_t operand = 0;
  /// What a compare-exchange looks for.
  uint64_t expected = 0;
  /// The value that the op returned.
  uint64_t old = 0;
  /// Whether a compare-exchange reported success.
  bool succeeded = false;
};

/// The serial meaning of a kind on a type.
struct Reference {
  Kind kind;
  Scalar type;
  /// Subnormal operands and results may count as zero.
  bool mayFlush = false;

  static Reference get(const Case &c, const Target &target);

  /// One right value of the cell after the access.
  uint64_t apply(uint64_t current, const Access &access) const;
  /// Tells whether `result` is among the right values after the access.
  bool allows(uint64_t current, const Access &access, uint64_t result) const;
  /// Maps results that are as good as each other to one of them: the NaNs of
  /// arithmetic, and the zeros of `minnumf`, `maxnumf` and complex products.
  uint64_t canonicalize(uint64_t bits) const;
};

inline unsigned getBitWidth(Scalar type) { return 8 * getByteSize(type); }
const llvm::fltSemantics &getSemantics(Scalar type);
llvm::APFloat toFloat(Scalar type, uint64_t bits);
uint64_t toBits(const llvm::APFloat &value);

} // namespace gpuatomic::check

#endif // GPUATOMIC_LIB_CHECK_REFERENCE_H
