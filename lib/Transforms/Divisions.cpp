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

void gpuatomic::bypassSlowDivisions(Operation *root) {
  IRRewriter rewriter(root);
  for (Operation *op : collect<Operation *>(root)) {
    if (!isa<arith::DivUIOp, arith::RemUIOp>(op) ||
        !op->getResult(0).getType().isIndex() ||
        matchPattern(op->getOperand(1), m_Constant()))
      continue;
    rewriter.setInsertionPoint(op);
    Emitter emit(rewriter, op->getLoc());
    Value a = op->getOperand(0), b = op->getOperand(1);
    // A remainder comes from the quotient, so that the two share a division.
    Value quotient = emit.ifElse(
        emit.le(emit.bitOr(a, b), UINT32_MAX),
        [&] {
          Value narrow = emit.resize(a, emit.getInt(32));
          narrow = emit.div(narrow, emit.resize(b, narrow.getType()));
          return Emitter::Values{emit.resize(narrow, a.getType())};
        },
        [&] { return Emitter::Values{emit.div(a, b)}; })[0];
    rewriter.replaceOp(op, isa<arith::DivUIOp>(op)
                               ? quotient
                               : emit.sub(a, emit.mul(quotient, b)));
  }
  DominanceInfo dominance(root);
  eliminateCommonSubExpressions(rewriter, dominance, root);
}
