//===- Loader.h - Finding the Vulkan devices --------------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_RUNTIME_VULKAN_LOADER_H
#define GPUATOMIC_LIB_RUNTIME_VULKAN_LOADER_H

#include "Runtime/Vulkan/Description.h"

namespace gpuatomic::detail::vk {

struct PhysicalDevice {
  Api api;
  VkPhysicalDevice handle;
  Description description;
};

/// The devices that can run bundles, GPUs first, or why there are none. They
/// are looked for once, and last as long as the process.
llvm::Expected<llvm::ArrayRef<PhysicalDevice>> getPhysicalDevices();

} // namespace gpuatomic::detail::vk

#endif // GPUATOMIC_LIB_RUNTIME_VULKAN_LOADER_H
