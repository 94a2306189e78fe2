//===- Sweeps.h - A large output, a part at a time --------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_CONTENTION_SWEEPS_H
#define GPUATOMIC_LIB_TRANSFORMS_CONTENTION_SWEEPS_H

#include "Transforms/Contention/GridLoop.h"
#include "Transforms/Contention/Slots.h"

namespace gpuatomic {

/// Runs the launch in sweeps if a sample of it shows that to pay, and else runs
/// what `otherwise` builds. Every workgroup takes the same sample, and so comes
/// to the same verdict.
void trySweeps(Emitter &emit, GridLoop &grid, const Workgroup &workgroup,
               const SweepPlan &plan, llvm::function_ref<void()> otherwise);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_CONTENTION_SWEEPS_H
