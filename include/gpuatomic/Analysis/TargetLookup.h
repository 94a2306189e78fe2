//===- TargetLookup.h - The target that the IR names ------------*- C++ -*-===//

#ifndef GPUATOMIC_ANALYSIS_TARGETLOOKUP_H
#define GPUATOMIC_ANALYSIS_TARGETLOOKUP_H

#include "gpuatomic/IR/Dialect.h"

namespace gpuatomic {

/// Finds the target of each op. Copies share one cache.
class TargetLookup {
public:
  /// Reads the nearest `gpuatomic.target`, `spirv.target_env`, `#nvvm.target`
  /// or `#xevm.target` on the ops around.
  TargetLookup();
  /// Gives every op the same target.
  TargetLookup(Target target);

  /// Follows a pass's `target` and `atomics` options, either of which may be
  /// empty. Reports a bad option at `loc`.
  static mlir::FailureOr<TargetLookup> fromOptions(llvm::StringRef target,
                                                   llvm::StringRef atomics,
                                                   mlir::Location loc);

  /// Changes each target as it is found.
  TargetLookup adjusted(std::function<void(Target &)> adjust) const;

  /// Reports an error at `op`, and returns null, if nothing names a target.
  const Target *find(mlir::Operation *op) const;

private:
  struct State;
  std::shared_ptr<State> state;
};

} // namespace gpuatomic

#endif // GPUATOMIC_ANALYSIS_TARGETLOOKUP_H
