//===- Retries.h - Retrying a compare-exchange ------------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_LEGALIZE_RETRIES_H
#define GPUATOMIC_LIB_TRANSFORMS_LEGALIZE_RETRIES_H

#include "Transforms/Emitter.h"
#include "gpuatomic/IR/Ops.h"

namespace gpuatomic {

/// What threads that collide in a compare-exchange loop do about it.
enum class Relief : uint8_t {
  None,
  /// A subgroup that keeps failing pauses for longer each time.
  BackOff,
  /// The lanes that fail on one word also go on as one: each applies its own
  /// step in turn, and one of them exchanges the outcome. No step is merged
  /// with another, so floats round as they would alone. It gives no old value.
  ShareAndBackOff,
};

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
  Value build(Relief relief, const Target &target);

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
