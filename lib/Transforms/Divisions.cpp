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

void gpuatomic::bypassSlowDivisions(Operation *root, bool hidesDivisors) {
  IRRewriter rewriter(root);
  for (Operation *op : collect<Operation *>(root)) {
    if (!isBypassed(op, hidesDivisors))
      continue;
    rewriter.setInsertionPoint(op);
    Emitter emit(rewriter, op->getLoc());
    Value a = op->getOperand(0), b = op->getOperand(1);
    auto divideNarrow = [&] {
      Value narrow = emit.resize(a, emit.getInt(32));
      narrow = emit.div(narrow, emit.resize(b, narrow.getType()));
      return Emitter::Values{emit.resize(narrow, a.getType())};
    };
    auto divideWide = [&]() -> Emitter::Values {
      Value divisor = hidesDivisors ? hide(emit, b, a) : b;
      if (isa<arith::DivSIOp>(op))
        return {emit.create<arith::DivSIOp>(a, divisor)};
      return {emit.div(a, divisor)};
    };
    // A remainder comes from the quotient, so that the two share a division.
    Value quotient = emit.ifElse(emit.le(emit.bitOr(a, b), UINT32_MAX),
                                 divideNarrow, divideWide)[0];
    rewriter.replaceOp(op, isa<arith::RemUIOp>(op)
                               ? emit.sub(a, emit.mul(quotient, b))
                               : quotient);
  }
  DominanceInfo dominance(root);
  eliminateCommonSubExpressions(rewriter, dominance, root);
}
