//===- Summary.cpp - A kernel, as the planner sees it ---------------------===//

#include "Planner/Summary.h"

using namespace gpuatomic;

unsigned KernelSummary::addAccess(MemoryAccess access) {
  for (auto loop = access.loop; loop; loop = loops[*loop].parent)
    loops[*loop].accesses.push_back(accesses.size());
  accesses.push_back(std::move(access));
  return accesses.size() - 1;
}

void KernelSummary::addObstacle(llvm::StringRef why,
                                std::optional<unsigned> loop) {
  ++segment;
  if (obstacle.empty())
    obstacle = why;
  for (; loop && loops[*loop].obstacle.empty(); loop = loops[*loop].parent)
    loops[*loop].obstacle = why;
}

void KernelSummary::addCollective(bool isUniform,
                                  std::optional<unsigned> loop) {
  ++segment;
  hasIndependentThreads = false;
  // A thread that has returned counts as having arrived. One that goes on to
  // its next logical thread does not.
  if (!isUniform)
    addObstacle("some threads may skip a barrier or a subgroup op", loop);
  for (; loop && loops[*loop].obstacle.empty(); loop = loops[*loop].parent)
    loops[*loop].obstacle = "the loop has a barrier or a subgroup op";
}

double KernelSummary::getFrequency(std::optional<unsigned> loop) const {
  double frequency = 1;
  for (; loop; loop = loops[*loop].parent)
    frequency *= loops[*loop].rounds;
  return frequency;
}

void KernelSummary::addWork(std::optional<unsigned> loop, bool divides) {
  constexpr unsigned opsPerDivision = 20;
  ++size;
  unsigned instructions = divides ? opsPerDivision : 1;
  length += instructions;
  work += getFrequency(loop) * instructions;
}

void KernelSummary::addRepeatedLoad(const StrideEstimate &acrossThreads,
                                    unsigned bytes) {
  constexpr int64_t lineBytes = 128;
  walksRows |=
      acrossThreads.kind == StrideEstimate::Kind::Apart ||
      (acrossThreads.isDistinct() && acrossThreads.stride >= lineBytes / bytes);
}
