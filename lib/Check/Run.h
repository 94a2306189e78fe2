//===- Run.h - Running compiled cases on a device ---------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_CHECK_RUN_H
#define GPUATOMIC_LIB_CHECK_RUN_H

#include "Check/Suite.h"
#include "gpuatomic/Runtime/Runtime.h"

namespace gpuatomic::check {

struct RunOptions {
  uint64_t seed = 0;
  /// 0 for one thread on each core.
  unsigned jobs = 0;
  /// Kernels that hold no such case are not launched.
  llvm::function_ref<bool(const Case &)> isWanted;
};

/// Launches each kernel once for each pattern, and settles its cases.
void run(Suite &suite, Device &device, const RunOptions &options);

} // namespace gpuatomic::check

#endif // GPUATOMIC_LIB_CHECK_RUN_H
