//===- RetryPolicy.h - How colliding threads retry --------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_LEGALIZE_RETRYPOLICY_H
#define GPUATOMIC_LIB_TRANSFORMS_LEGALIZE_RETRYPOLICY_H

#include "Analysis/Fences.h"
#include "Analysis/Waits.h"
#include "gpuatomic/Analysis/Strategy.h"

namespace gpuatomic {

/// What threads that collide in a compare-exchange loop do about it.
enum class RetryPolicy : uint8_t {
  None,
  /// A subgroup that keeps failing pauses for longer each time.
  BackOff,
  /// The lanes that fail on one word also go on as one: each applies its own
  /// step in turn, and one of them exchanges the outcome. No step is merged
  /// with another, so floats round as they would alone. It gives no old value.
  ShareAndBackOff,
};

class RetryPolicyChooser {
public:
  explicit RetryPolicyChooser(mlir::Operation *root)
      : fences(root), waits(root) {}

  RetryPolicy choose(AccessOp op, const Request &request, const Target &target);

private:
  bool canShare(AccessOp op, const Request &request);

  llvm::DenseMap<mlir::Operation *, unsigned> loops;
  Fences fences;
  Waits waits;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_LEGALIZE_RETRYPOLICY_H
