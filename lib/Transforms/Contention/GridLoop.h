//===- GridLoop.h - Fewer workgroups that cover the grid --------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_CONTENTION_GRIDLOOP_H
#define GPUATOMIC_LIB_TRANSFORMS_CONTENTION_GRIDLOOP_H

#include "Planner/Plan.h"
#include "Transforms/Contention/KernelBody.h"

namespace gpuatomic {

/// Runs the user's threads on the workgroups that a plan leaves working.
class GridLoop {
public:
  /// `sizes` is the user's launch if the real one is another, and else null.
  GridLoop(Emitter &emit, const GridPlan &plan, const LaunchSizes *sizes,
           KernelBody &body, const Target &target);

  /// Builds `work` for the workgroups that do any. It must call `loop`.
  void selectWorkers(llvm::function_ref<void()> work);
  /// Runs each logical thread that this one stands for.
  void loop();

  /// A thread's number in its real workgroup, and how many there are, as i32.
  mlir::Value getThread();
  mlir::Value getThreadCount();

private:
  void selectFoldedWorkers(llvm::function_ref<void()> work);
  void loopOverFold();
  void loopOverThreads();
  void loopOverWorkgroups();
  /// Calls `run` for `plan.width` numbers from `first`, `step` apart, and
  /// interleaves what it builds.
  void runTogether(mlir::Value first, int64_t step,
                   llvm::function_ref<void(mlir::Value)> run);
  Position getPosition(const Dimensions &workgroup);

  Emitter &emit;
  const GridPlan &plan;
  KernelBody &body;
  const Target &target;
  LaunchSizes sizes;
  /// Which dimension is folded, and this workgroup's range along it.
  Dimensions isFolded;
  mlir::Value begin, end;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_CONTENTION_GRIDLOOP_H
