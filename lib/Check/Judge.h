//===- Judge.h - Whether a cell's history is atomic -------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_CHECK_JUDGE_H
#define GPUATOMIC_LIB_CHECK_JUDGE_H

#include "Check/Reference.h"

namespace gpuatomic::check {

/// What happened to one cell during a launch.
struct History {
  uint64_t initial = 0;
  uint64_t final = 0;
  /// In no particular order.
  llvm::ArrayRef<Access> accesses;
  /// The accesses hold what the op returned.
  bool hasResults = false;
};

/// Succeeds if some serial order of the accesses explains the history, and
/// otherwise says what does not fit.
///
/// Several accesses must meet no subnormal that may be flushed. Without
/// results, they must also leave the same value in any order, unless they
/// overwrite the cell.
llvm::Error judge(const Reference &reference, const History &history);

} // namespace gpuatomic::check

#endif // GPUATOMIC_LIB_CHECK_JUDGE_H
