//===- Settings.h - What the environment asks of the CPU driver -*- C++ -*-===//

#ifndef GPUATOMIC_TOOLS_ZE_CPU_DRIVER_SETTINGS_H
#define GPUATOMIC_TOOLS_ZE_CPU_DRIVER_SETTINGS_H

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Error.h"

#include <atomic>

namespace gpuatomic::cpu {

struct Settings {
  /// Refuses a value that it does not know.
  llvm::Error readEnvironment();

  bool hides(llvm::StringRef feature) const { return hidden.contains(feature); }

  /// Counts one `allocate`, `build` or `launch`, and tells whether it is the
  /// one that must fail.
  bool injectsFailure(llvm::StringRef operation) {
    return operation == failingOperation && ++operationsSeen == failingCount;
  }

  /// `intel`, `pocl`, or empty for the first that loads.
  std::string runtime;
  bool isIrisXe = false;
  bool reportsLeaks = false;

private:
  llvm::StringSet<> hidden;
  std::string failingOperation;
  unsigned failingCount = 1;
  std::atomic<unsigned> operationsSeen = 0;
};

} // namespace gpuatomic::cpu

#endif // GPUATOMIC_TOOLS_ZE_CPU_DRIVER_SETTINGS_H
