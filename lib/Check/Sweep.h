//===- Sweep.h - Which cases a run covers -----------------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_CHECK_SWEEP_H
#define GPUATOMIC_LIB_CHECK_SWEEP_H

#include "Check/Case.h"

#include <vector>

namespace gpuatomic::check {

enum class Coverage : uint8_t {
  /// One case for each operation on each type, or on a share of the vectors.
  Quick,
  /// Each operation on each type in each space, with the other axes rotating.
  Default,
  /// The whole product, of which the others are subsets.
  Full,
};

/// Lists the cases that `language` can express for `api`. What
/// the device can do plays no part: the compiler has to say that.
std::vector<Case> listCases(Coverage coverage, Language language, Api api);

} // namespace gpuatomic::check

#endif // GPUATOMIC_LIB_CHECK_SWEEP_H
