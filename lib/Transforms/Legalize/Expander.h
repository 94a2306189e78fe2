//===- Expander.h - One expansion of one op ---------------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_LEGALIZE_EXPANDER_H
#define GPUATOMIC_LIB_TRANSFORMS_LEGALIZE_EXPANDER_H

#include "Transforms/Legalize/Retries.h"
#include "gpuatomic/Analysis/Strategy.h"

namespace gpuatomic {

/// Builds what replaces an op, and leaves the op itself alone. Each expansion
/// gives the op's results, or none if they are unused: an unused result must
/// stay unused, since the ops that replace it can then be cheaper.
class Expander {
public:
  using Values = Emitter::Values;

  Expander(mlir::OpBuilder &builder, AccessOp op, const Request &request,
           const Target &target, RetryPolicy policy);

  Values expand(Expansion expansion);

private:
  // Expansions.cpp
  Values expandPlain();
  llvm::SmallVector<Space> getSpacesToTest() const;
  Values testSpace(llvm::ArrayRef<Space> spaces);
  Values testAlignment();
  Values splitVector();
  Values splitComplex();
  Values asInteger();
  Values asByte();
  Values negate();
  Values integerMinMax();

  // Loops.cpp
  Values maskedWord();
  Values loop();
  Values addOrLoop();
  Values maskedLoop();
  Values maskedCompareExchange(CompareExchangeOp exchange);
  mlir::Value retry(const Cell &word, mlir::Type type,
                    llvm::function_ref<mlir::Value(mlir::Value)> compute);

  /// Runs `body`, which must be relaxed, between the fences of the op's order.
  Values fenced(llvm::function_ref<Values()> body);
  /// The same op on another cell, with other values in place of its own.
  Values reissue(const Cell &at, mlir::Type type, mlir::ValueRange values);
  Values reissue(const Cell &at) {
    return reissue(at, request.type, getValues());
  }
  /// What a modify, a store or an update writes over `current`.
  mlir::Value computeNew(mlir::Value current);
  /// The operands that come before the location.
  mlir::ValueRange getValues();
  Values ifUsed(Values results) {
    return request.resultUsed ? results : Values();
  }
  Cell getRelaxed(View view);

  Emitter emit;
  AccessOp op;
  Cell cell;
  const Request &request;
  const Target &target;
  RetryPolicy policy;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_LEGALIZE_EXPANDER_H
