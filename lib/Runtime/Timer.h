//===- Timer.h - The clock behind a device's timestamps ---------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_RUNTIME_TIMER_H
#define GPUATOMIC_LIB_RUNTIME_TIMER_H

#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <cmath>

namespace gpuatomic::detail {

struct Timer {
  double ticksPerSecond = 1e9;
  unsigned validBits = 64;

  /// The time between two stamps. The counter may have wrapped, on Iris Xe
  /// every few minutes: `hostSeconds`, measured around both, says how often.
  double getSeconds(uint64_t start, uint64_t end, double hostSeconds) const {
    uint64_t ticks =
        (end - start) & llvm::maskTrailingOnes<uint64_t>(validBits);
    double seconds = static_cast<double>(ticks) / ticksPerSecond;
    double period =
        std::ldexp(1.0, static_cast<int>(validBits)) / ticksPerSecond;
    double wraps = std::max(0.0, std::round((hostSeconds - seconds) / period));
    return seconds + wraps * period;
  }
};

} // namespace gpuatomic::detail

#endif // GPUATOMIC_LIB_RUNTIME_TIMER_H
