//===- Retries.h - Retrying a compare-exchange ------------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_LEGALIZE_RETRIES_H
#define GPUATOMIC_LIB_TRANSFORMS_LEGALIZE_RETRIES_H

#include "Transforms/Emitter.h"
#include "Transforms/Legalize/RetryPolicy.h"

namespace gpuatomic {

/// Replaces the integer in a word by a function of it. Bits are compared, not
/// floats: a NaN never equals itself, and the loop would never end.
class RetryLoop {
public:
  using Value = mlir::Value;

  /// `maySkip` says that a value that would stay as it is need not be written.
  RetryLoop(Emitter &emit, const Cell &word, mlir::Type type, bool maySkip,
            llvm::function_ref<Value(Value)> compute)
      : emit(emit), word(word), type(type), maySkip(maySkip), compute(compute) {
  }

  /// Gives the integer that was replaced.
  Value build(RetryPolicy policy, const Target &target);

private:
  Value load() { return emit.create<LoadOp>(type, word); }
  Value exchange(Value current, Value next, Value isWanted = {});
  Value pause(Value rounds, Value seen);
  Value lengthen(Value rounds);
  Value retryWithPauses(const Target &target);
  Value applyInTurn(Value current, Value peers, Value lanes);
  void retryTogether(Value seen, const Target &target);

  Emitter &emit;
  const Cell &word;
  mlir::Type type;
  bool maySkip;
  llvm::function_ref<Value(Value)> compute;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_LEGALIZE_RETRIES_H
