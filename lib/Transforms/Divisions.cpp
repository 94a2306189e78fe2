//===- Divisions.cpp - 32-bit divisions where they will do ----------------===//

#include "Transforms/Divisions.h"

#include "IR/Collect.h"
#include "Transforms/Emitter.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/CSE.h"

using namespace mlir;
using namespace gpuatomic;

static bool isBypassed(Operation *op, bool hidesDivisors) {
  if (!isa<arith::DivUIOp, arith::RemUIOp, arith::DivSIOp>(op))
    return false;
  Type type = op->getResult(0).getType();
  APInt divisor;
  bool isConstant = matchPattern(op->getOperand(1), m_ConstantInt(&divisor));
  if (hidesDivisors)
    return (type.isIndex() || type.isInteger(64)) &&
           !(isConstant && divisor.isPowerOf2());
  return type.isIndex() && !isConstant && !isa<arith::DivSIOp>(op);
}

/// Gives `divisor`, as no driver can tell: a (a + 1) is always even.
static Value hide(Emitter &emit, Value divisor, Value a) {
  return emit.bitXor(divisor, emit.bitAnd(emit.add(emit.mul(a, a), a), 1));
}

static Value divide(Emitter &emit, Value a, Value b, bool hidesDivisor) {
  auto divideNarrow = [&]() -> Emitter::Values {
    Type i32 = emit.getInt(32);
    Value dividend = emit.resize(a, i32);
    return {emit.resize(emit.div(dividend, emit.resize(b, i32)), a.getType())};
  };
  auto divideWide = [&]() -> Emitter::Values {
    return {emit.div(a, hidesDivisor ? hide(emit, b, a) : b)};
  };
  return emit.ifElse(emit.le(emit.bitOr(a, b), UINT32_MAX), divideNarrow,
                     divideWide)[0];
}

static Value negateIf(Emitter &emit, Value sign, Value value) {
  return emit.select(emit.ltSigned(sign, 0), emit.sub(int64_t(0), value),
                     value);
}

void gpuatomic::bypassSlowDivisions(Operation *root, bool hidesDivisors) {
  IRRewriter rewriter(root);
  for (Operation *op : collect<Operation *>(root)) {
    if (!isBypassed(op, hidesDivisors))
      continue;
    rewriter.setInsertionPoint(op);
    Emitter emit(rewriter, op->getLoc());
    Value a = op->getOperand(0), b = op->getOperand(1), result;
    if (isa<arith::DivSIOp>(op)) {
      // NVIDIA's driver also gets some signed ones wrong, with a hidden
      // divisor.
      Value dividend = negateIf(emit, a, a), divisor = negateIf(emit, b, b);
      result = divide(emit, dividend, divisor, hidesDivisors);
      result = negateIf(emit, emit.bitXor(a, b), result);
    } else {
      result = divide(emit, a, b, hidesDivisors);
    }
    // A remainder comes from the quotient, so that the two share a division.
    if (isa<arith::RemUIOp>(op))
      result = emit.sub(a, emit.mul(result, b));
    rewriter.replaceOp(op, result);
  }
  DominanceInfo dominance(root);
  eliminateCommonSubExpressions(rewriter, dominance, root);
}
