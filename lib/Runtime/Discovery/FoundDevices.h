//===- FoundDevices.h - The outcome of a search for devices -----*- C++ -*-===//

#ifndef GPUATOMIC_LIB_RUNTIME_DISCOVERY_FOUNDDEVICES_H
#define GPUATOMIC_LIB_RUNTIME_DISCOVERY_FOUNDDEVICES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Error.h"

#include <vector>

namespace gpuatomic::detail {

/// What went wrong on the way matters only if no device was found.
template <typename Device>
struct FoundDevices {
  explicit FoundDevices(llvm::Error (&find)(std::vector<Device> &)) {
    llvm::handleAllErrors(find(devices), [&](const llvm::ErrorInfoBase &error) {
      problems.push_back(error.message());
    });
  }

  llvm::Expected<llvm::ArrayRef<Device>> get() const {
    if (!devices.empty())
      return devices;
    return llvm::createStringError(problems.empty()
                                       ? "the drivers report no device"
                                       : llvm::join(problems, "; "));
  }

  std::vector<Device> devices;
  std::vector<std::string> problems;
};

} // namespace gpuatomic::detail

#endif // GPUATOMIC_LIB_RUNTIME_DISCOVERY_FOUNDDEVICES_H
