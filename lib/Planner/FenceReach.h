//===- FenceReach.h - Where a thread may run a fence ------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_PLANNER_FENCEREACH_H
#define GPUATOMIC_LIB_PLANNER_FENCEREACH_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallVector.h"

namespace gpuatomic {

/// A relaxed atomic synchronises too if its thread runs a fence before or after
/// it. This finds the functions in which that can happen, from the call graph
/// of either IR.
class FenceReach {
public:
  using Function = const void *;

  /// `function` holds a fence, or calls what cannot be seen.
  void addFence(Function function) { fenced.insert(function); }
  /// `function` may be called by what cannot be seen.
  void addUnseenCaller(Function function) { exposed.push_back(function); }
  void addCall(Function caller, Function callee) {
    callees[caller].push_back(callee);
    callers[callee].push_back(caller);
  }

  /// Call it once, after the graph is complete.
  void propagate();
  bool mayRunFence(Function function) const {
    return fenced.contains(function);
  }

private:
  using Edges = llvm::DenseMap<Function, llvm::SmallVector<Function, 2>>;
  void spread(const Edges &edges);

  Edges callers, callees;
  llvm::SmallVector<Function> exposed;
  llvm::DenseSet<Function> fenced;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_PLANNER_FENCEREACH_H
