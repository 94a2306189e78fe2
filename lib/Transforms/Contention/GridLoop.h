//===- GridLoop.h - Fewer workgroups that cover the user's grid -*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_CONTENTION_GRIDLOOP_H
#define GPUATOMIC_LIB_TRANSFORMS_CONTENTION_GRIDLOOP_H

#include "Transforms/Contention/VariantPlan.h"
#include "Transforms/Emitter.h"

namespace gpuatomic {

/// The user's grid, seen from a variant that is launched with another.
class GridLoop {
public:
  /// Gives `kernel` the arguments that say what the user's launch was, and puts
  /// them in place of its grid's and its workgroups' sizes.
  GridLoop(mlir::gpu::GPUFuncOp kernel, const VariantPlan &plan);

  /// A thread's number in its real workgroup, and how many there are.
  mlir::Value getThread(Emitter &emit) const;
  mlir::Value getThreadCount(Emitter &emit) const;

  /// Replaces `body` by a loop that runs it for each of the user's threads.
  void wrap(mlir::scf::ExecuteRegionOp body, const Target &target);

private:
  void loopOverThreads(Emitter &emit, mlir::Block &body, const Target &target);
  void loopOverWorkgroups(Emitter &emit, mlir::Block &body);

  const VariantPlan &plan;
  std::array<mlir::Value, 3> grid, block;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_CONTENTION_GRIDLOOP_H
