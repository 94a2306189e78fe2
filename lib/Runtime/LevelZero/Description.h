//===- Description.h - What a Level Zero device reports ---------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_RUNTIME_LEVELZERO_DESCRIPTION_H
#define GPUATOMIC_LIB_RUNTIME_LEVELZERO_DESCRIPTION_H

#include "Runtime/Driver.h"
#include "Runtime/LevelZero/Loader.h"
#include "Runtime/Timer.h"

namespace gpuatomic::detail::ze {

struct Description {
  Target target;
  DeviceLimits limits;
  Timer timer;
  ze_device_memory_access_properties_t access;
  /// The ordinal of a queue group that runs kernels and copies.
  uint32_t queueGroup = 0;
  std::string buildFlags;
  /// The most threads that a launch may have along one dimension.
  uint64_t maxThreads = UINT64_MAX;
  /// An allocation can be exempted from the driver's limit on its size.
  bool hasRelaxedLimits = false;
};

llvm::Expected<Description> describe(const PhysicalDevice &device);

} // namespace gpuatomic::detail::ze

#endif // GPUATOMIC_LIB_RUNTIME_LEVELZERO_DESCRIPTION_H
