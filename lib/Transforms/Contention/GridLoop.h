//===- GridLoop.h - Fewer workgroups that cover the grid --------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_CONTENTION_GRIDLOOP_H
#define GPUATOMIC_LIB_TRANSFORMS_CONTENTION_GRIDLOOP_H

#include "Planner/Plan.h"
#include "Transforms/Contention/Coarsening.h"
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

  /// Tells whether the launch has `threads`, and a shape that these two take.
  mlir::Value canSweep(uint64_t threads);
  /// Runs a logical thread from the middle of the grid, which is the same for
  /// this thread's likes in other workgroups.
  void runSample();
  /// Stands for `loop`, but the threads that do any work all run at once. A
  /// folded grid leaves it to about so many `workers`.
  void sweep(unsigned workers);

  /// A thread's number in its real workgroup, and how many there are, as i32.
  mlir::Value getThread();
  mlir::Value getThreadCount();

private:
  void selectFoldedWorkers(llvm::function_ref<void()> work);
  void loopOverFold();
  void loopOverThreads();
  /// The user's threads along each dimension, and in all.
  Dimensions getExtent();
  mlir::Value countThreads(const Dimensions &extent);
  void runThread(mlir::Value number, const Dimensions &extent);
  void runWorkgroup(mlir::Value x, mlir::Value exists);
  void loopOverWorkgroups();
  /// Calls `run` for several numbers from `first`, and interleaves what it
  /// builds.
  void runTogether(mlir::Value first, const Coarsening &how,
                   llvm::function_ref<void(mlir::Value)> run);
  Position getPosition(const Dimensions &workgroup);

  Emitter &emit;
  const GridPlan &plan;
  KernelBody &body;
  const Target &target;
  LaunchSizes sizes;
  /// Which dimension is folded, and this workgroup's range along it.
  Dimensions isFolded;
  mlir::Value begin, end, logFold;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_CONTENTION_GRIDLOOP_H
