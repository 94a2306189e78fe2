//===- Api.h - The Vulkan functions that the runtime calls ------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_RUNTIME_VULKAN_API_H
#define GPUATOMIC_LIB_RUNTIME_VULKAN_API_H

#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <functional>
#include <memory>
#include <vector>

namespace gpuatomic::detail::vk {

#define GPUATOMIC_VK_FUNCTIONS(X)                                              \
  X(vkEnumeratePhysicalDevices)                                                \
  X(vkEnumerateDeviceExtensionProperties)                                      \
  X(vkGetPhysicalDeviceProperties)                                             \
  X(vkGetPhysicalDeviceProperties2)                                            \
  X(vkGetPhysicalDeviceFeatures2)                                              \
  X(vkGetPhysicalDeviceMemoryProperties)                                       \
  X(vkGetPhysicalDeviceQueueFamilyProperties)                                  \
  X(vkCreateDevice)                                                            \
  X(vkDestroyDevice)                                                           \
  X(vkGetDeviceQueue)                                                          \
  X(vkCreateBuffer)                                                            \
  X(vkDestroyBuffer)                                                           \
  X(vkGetBufferMemoryRequirements)                                             \
  X(vkGetBufferDeviceAddress)                                                  \
  X(vkAllocateMemory)                                                          \
  X(vkFreeMemory)                                                              \
  X(vkBindBufferMemory)                                                        \
  X(vkMapMemory)                                                               \
  X(vkCreateShaderModule)                                                      \
  X(vkDestroyShaderModule)                                                     \
  X(vkCreatePipelineLayout)                                                    \
  X(vkDestroyPipelineLayout)                                                   \
  X(vkCreateComputePipelines)                                                  \
  X(vkDestroyPipeline)                                                         \
  X(vkCreateCommandPool)                                                       \
  X(vkDestroyCommandPool)                                                      \
  X(vkResetCommandPool)                                                        \
  X(vkAllocateCommandBuffers)                                                  \
  X(vkBeginCommandBuffer)                                                      \
  X(vkEndCommandBuffer)                                                        \
  X(vkCmdPipelineBarrier)                                                      \
  X(vkCmdCopyBuffer)                                                           \
  X(vkCmdFillBuffer)                                                           \
  X(vkCmdUpdateBuffer)                                                         \
  X(vkCmdBindPipeline)                                                         \
  X(vkCmdPushConstants)                                                        \
  X(vkCmdDispatch)                                                             \
  X(vkCreateQueryPool)                                                         \
  X(vkDestroyQueryPool)                                                        \
  X(vkCmdResetQueryPool)                                                       \
  X(vkCmdWriteTimestamp)                                                       \
  X(vkGetQueryPoolResults)                                                     \
  X(vkQueueSubmit)                                                             \
  X(vkQueueWaitIdle)

/// The entry points of one instance, which serve all of its devices.
struct Api {
  static llvm::Expected<Api> bind(PFN_vkGetInstanceProcAddr lookUp,
                                  VkInstance instance);

#define GPUATOMIC_DECLARE(name) PFN_##name name = nullptr;
  GPUATOMIC_VK_FUNCTIONS(GPUATOMIC_DECLARE)
#undef GPUATOMIC_DECLARE
};

/// Turns a failure into an error that reads "cannot ACTION: CAUSE".
llvm::Error check(VkResult result, const llvm::Twine &action);

/// A zeroed structure with its type set, as every call wants them.
template <typename T>
T makeStruct(VkStructureType type) {
  T value = {};
  value.sType = type;
  return value;
}

/// Owns a handle.
template <typename Handle>
using Owned =
    std::unique_ptr<std::remove_pointer_t<Handle>, std::function<void(Handle)>>;

} // namespace gpuatomic::detail::vk

#endif // GPUATOMIC_LIB_RUNTIME_VULKAN_API_H
