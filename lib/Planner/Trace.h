//===- Trace.h - The planner's debug output ---------------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_PLANNER_TRACE_H
#define GPUATOMIC_LIB_PLANNER_TRACE_H

#include "Planner/Plan.h"
#include "llvm/Support/CommandLine.h"

namespace gpuatomic {

/// Prints a plan, and the estimates behind it, as `LLVM_DEBUG` output of the
/// type `gpuatomic-planner`.
void tracePlan(const KernelSummary &summary, const KernelPlan &plan,
               llvm::StringRef name);

/// A tool's `--debug-planner`, which turns that output on. A released LLVM has
/// no `--debug-only`.
class TraceFlag {
public:
  TraceFlag();

private:
  llvm::cl::opt<bool> flag;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_PLANNER_TRACE_H
