//===- FenceReach.cpp - Where a thread may run a fence --------------------===//

#include "Planner/FenceReach.h"

using namespace gpuatomic;

void FenceReach::spread(const Edges &edges) {
  llvm::SmallVector<Function> pending(fenced.begin(), fenced.end());
  while (!pending.empty()) {
    auto found = edges.find(pending.pop_back_val());
    if (found == edges.end())
      continue;
    for (Function next : found->second)
      if (fenced.insert(next).second)
        pending.push_back(next);
  }
}

void FenceReach::propagate() {
  spread(callers);
  fenced.insert_range(exposed);
  spread(callees);
}
