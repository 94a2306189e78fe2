//===- FakeCUDA.h - A stand-in for NVIDIA's driver library ------*- C++ -*-===//
//
// It runs no code. It shows the order of the runtime's calls on a machine with
// no GPU, and fails any that is made with no context current.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_TEST_UNIT_RUNTIME_FAKECUDA_H
#define GPUATOMIC_TEST_UNIT_RUNTIME_FAKECUDA_H

#include <string>
#include <vector>

namespace gpuatomic::test {

struct FakeCUDA {
  /// The calls that queue work or wait for it.
  std::vector<std::string> calls;
  /// Contexts, allocations, modules and events that are not yet released.
  int liveObjects = 0;
  int contextDepth = 0;
  /// Every stream is capturing a graph.
  bool isCapturing = false;
};

FakeCUDA &getFakeCUDA();

} // namespace gpuatomic::test

#endif // GPUATOMIC_TEST_UNIT_RUNTIME_FAKECUDA_H
