//===- Shorthand.h - Short spellings of expressions -------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_BUNDLE_SHORTHAND_H
#define GPUATOMIC_LIB_BUNDLE_SHORTHAND_H

#include "gpuatomic/Bundle/Expr.h"

#include <array>

namespace gpuatomic::launch {

inline Expr apply(Expr::Op op, Expr a, Expr b) { return Expr::get(op, {a, b}); }
inline Expr operator+(Expr a, Expr b) { return apply(Expr::Op::Add, a, b); }
inline Expr operator-(Expr a, Expr b) { return apply(Expr::Op::Sub, a, b); }
inline Expr operator*(Expr a, Expr b) { return apply(Expr::Op::Mul, a, b); }
inline Expr operator/(Expr a, Expr b) { return apply(Expr::Op::Div, a, b); }
inline Expr operator%(Expr a, Expr b) { return apply(Expr::Op::Mod, a, b); }
inline Expr operator<=(Expr a, Expr b) { return apply(Expr::Op::Le, a, b); }
inline Expr equal(Expr a, Expr b) { return apply(Expr::Op::Eq, a, b); }
inline Expr minimum(Expr a, Expr b) { return apply(Expr::Op::Min, a, b); }
inline Expr maximum(Expr a, Expr b) { return apply(Expr::Op::Max, a, b); }
inline Expr ceilDiv(Expr a, Expr b) { return apply(Expr::Op::CeilDiv, a, b); }
inline Expr fact(Expr::Op op, uint64_t operand) {
  return Expr::get(op, {operand});
}

/// The user's own grid or block.
inline std::array<Expr, 3> extent(Expr::Op op) {
  return {fact(op, 0), fact(op, 1), fact(op, 2)};
}

/// The user's threads along one dimension, and in all.
inline Expr threads(unsigned dimension) {
  return fact(Expr::Op::Grid, dimension) * fact(Expr::Op::Block, dimension);
}
inline Expr threads() { return threads(0) * threads(1) * threads(2); }

} // namespace gpuatomic::launch

#endif // GPUATOMIC_LIB_BUNDLE_SHORTHAND_H
