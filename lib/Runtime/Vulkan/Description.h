//===- Description.h - What a Vulkan device reports -------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_RUNTIME_VULKAN_DESCRIPTION_H
#define GPUATOMIC_LIB_RUNTIME_VULKAN_DESCRIPTION_H

#include "Runtime/Driver.h"
#include "Runtime/Timer.h"
#include "Runtime/Vulkan/Api.h"

namespace gpuatomic::detail::vk {

/// The feature structures that the runtime knows.
struct Features {
  Features();
  /// Links the structures of the core and of `extensions`. The chain is valid
  /// until this object moves.
  VkPhysicalDeviceFeatures2 *link();

  std::vector<const char *> extensions;
  VkPhysicalDeviceFeatures2 core = {};
  VkPhysicalDeviceVulkan11Features core11 = {};
  VkPhysicalDeviceVulkan12Features core12 = {};
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomicFloat = {};
  VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT atomicFloat2 = {};
  VkPhysicalDeviceShaderAtomicFloat16VectorFeaturesNV halfVectors = {};
  VkPhysicalDeviceShaderMaximalReconvergenceFeaturesKHR reconvergence = {};
};

struct Description {
  /// Follows from `features`, so that all it promises is enabled.
  Target target;
  DeviceLimits limits;
  /// What to enable.
  Features features;
  VkPhysicalDeviceMemoryProperties memory = {};
  uint32_t maxAllocationCount = 0;
  uint32_t queueFamily = 0;
  /// No bits are valid if the queue has no timestamps.
  Timer timer;
  /// Lower is better: discrete GPUs, other GPUs, CPUs.
  unsigned rank = 0;
};

/// Refuses a device that lacks what every module needs.
llvm::Expected<Description> describe(const Api &api, VkPhysicalDevice device);

} // namespace gpuatomic::detail::vk

#endif // GPUATOMIC_LIB_RUNTIME_VULKAN_DESCRIPTION_H
