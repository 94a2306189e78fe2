//===- Context.h - An open Vulkan device and its memory ---------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_RUNTIME_VULKAN_CONTEXT_H
#define GPUATOMIC_LIB_RUNTIME_VULKAN_CONTEXT_H

#include "Runtime/Vulkan/Loader.h"

#include <atomic>

namespace gpuatomic::detail::vk {

/// What an allocation is for.
enum class Usage : uint8_t { Device, Shared, Host, Staging };

/// A buffer with memory of its own.
struct Allocation {
  Owned<VkDeviceMemory> memory;
  Owned<VkBuffer> buffer;
  uint64_t size = 0;
  VkDeviceAddress address = 0;
  /// Only staging memory is mapped.
  void *mapped = nullptr;
};

/// A logical device. It must outlive what is made with it.
class Context {
public:
  explicit Context(const PhysicalDevice &physical)
      : api(physical.api), description(physical.description),
        physical(physical.handle) {}
  llvm::Error open();
  VkDevice getDevice() const { return device.get(); }

  /// Calls `make(device, &info, nullptr, &handle)`, and gives the handle to
  /// `owner`, which will end it with `destroy`.
  template <typename Handle, typename Make, typename Destroy, typename Info>
  VkResult create(Owned<Handle> &owner, Make make, Destroy destroy,
                  const Info &info) const {
    Handle handle = VK_NULL_HANDLE;
    VkResult result = make(getDevice(), &info, nullptr, &handle);
    if (result == VK_SUCCESS)
      owner = {handle, [device = getDevice(), destroy](Handle handle) {
                 destroy(device, handle, nullptr);
               }};
    return result;
  }

  llvm::Expected<Allocation> allocate(uint64_t bytes, Usage usage);

  const Api &api;
  const Description &description;

private:
  VkResult allocateMemory(Allocation &allocation, Usage usage);

  VkPhysicalDevice physical;
  Owned<VkDevice> device;
  std::atomic<uint32_t> allocationCount = 0;
};

} // namespace gpuatomic::detail::vk

#endif // GPUATOMIC_LIB_RUNTIME_VULKAN_CONTEXT_H
