//===- Loader.h - Finding the Level Zero devices ----------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_RUNTIME_LEVELZERO_LOADER_H
#define GPUATOMIC_LIB_RUNTIME_LEVELZERO_LOADER_H

#include "Runtime/LevelZero/Api.h"

namespace gpuatomic::detail::ze {

struct PhysicalDevice {
  bool isGPU() const { return properties.type == ZE_DEVICE_TYPE_GPU; }

  Api api;
  ze_driver_handle_t driver;
  ze_device_handle_t handle;
  ze_device_properties_t properties;
};

/// The devices, GPUs first, or why there are none. They are looked for once,
/// and last as long as the process.
llvm::Expected<llvm::ArrayRef<PhysicalDevice>> getPhysicalDevices();

} // namespace gpuatomic::detail::ze

#endif // GPUATOMIC_LIB_RUNTIME_LEVELZERO_LOADER_H
