//===- Context.cpp - An open Vulkan device and its memory -----------------===//

#include "Runtime/Vulkan/Context.h"

using namespace llvm;
using namespace gpuatomic::detail::vk;

Error Context::open() {
  const float priority = 1;
  auto queue = makeStruct<VkDeviceQueueCreateInfo>(
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO);
  queue.queueFamilyIndex = description.queueFamily;
  queue.queueCount = 1;
  queue.pQueuePriorities = &priority;

  Features features = description.features;
  auto info =
      makeStruct<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
  info.pNext = features.link();
  info.queueCreateInfoCount = 1;
  info.pQueueCreateInfos = &queue;
  info.enabledExtensionCount = features.extensions.size();
  info.ppEnabledExtensionNames = features.extensions.data();

  VkDevice handle = VK_NULL_HANDLE;
  if (Error error = check(api.vkCreateDevice(physical, &info, nullptr, &handle),
                          "open " + description.target.name))
    return error;
  device = {handle,
            [this](VkDevice handle) { api.vkDestroyDevice(handle, nullptr); }};
  return Error::success();
}

/// The kinds of memory that suit a usage, best first. Every device has the
/// last.
static SmallVector<VkMemoryPropertyFlags, 2> getWantedMemory(Usage usage) {
  constexpr VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  constexpr VkMemoryPropertyFlags visible =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
      VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  if (usage == Usage::Device)
    return {local};
  if (usage == Usage::Shared)
    return {visible | local, visible};
  // The host reads uncached memory very slowly.
  return {visible | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, visible};
}

/// The memory types to try, best first: a driver lists the plainest first.
static SmallVector<uint32_t>
findMemoryTypes(const VkPhysicalDeviceMemoryProperties &memory,
                const VkMemoryRequirements &needs, Usage usage) {
  // These need features that are not enabled.
  constexpr VkMemoryPropertyFlags special =
      VK_MEMORY_PROPERTY_PROTECTED_BIT |
      VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD;
  SmallVector<uint32_t> types;
  for (VkMemoryPropertyFlags wanted : getWantedMemory(usage)) {
    for (uint32_t i = 0; i < memory.memoryTypeCount; ++i) {
      const VkMemoryType &type = memory.memoryTypes[i];
      if ((needs.memoryTypeBits >> i & 1) &&
          (type.propertyFlags & (wanted | special)) == wanted &&
          needs.size <= memory.memoryHeaps[type.heapIndex].size &&
          !is_contained(types, i))
        types.push_back(i);
    }
  }
  return types;
}

VkResult Context::allocateMemory(Allocation &allocation, Usage usage) {
  VkMemoryRequirements needs;
  api.vkGetBufferMemoryRequirements(getDevice(), allocation.buffer.get(),
                                    &needs);
  auto flags = makeStruct<VkMemoryAllocateFlagsInfo>(
      VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO);
  flags.flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT;
  VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags,
                               needs.size, 0};
  auto release = [this](VkDevice owner, VkDeviceMemory memory, std::nullptr_t) {
    api.vkFreeMemory(owner, memory, nullptr);
    --allocationCount;
  };

  // Going past the count is undefined, not an error that the driver reports.
  VkResult result = VK_ERROR_TOO_MANY_OBJECTS;
  if (++allocationCount <= description.maxAllocationCount) {
    result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    for (uint32_t type : findMemoryTypes(description.memory, needs, usage)) {
      info.memoryTypeIndex = type;
      result = create(allocation.memory, api.vkAllocateMemory, release, info);
      if (result != VK_ERROR_OUT_OF_DEVICE_MEMORY)
        break;
    }
  }
  if (result != VK_SUCCESS)
    --allocationCount;
  return result;
}

Expected<Allocation> Context::allocate(uint64_t bytes, Usage usage) {
  auto info =
      makeStruct<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
  info.size = bytes;
  info.usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
               VK_BUFFER_USAGE_TRANSFER_DST_BIT |
               VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
               VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;

  Allocation allocation;
  allocation.size = bytes;
  VkResult result =
      create(allocation.buffer, api.vkCreateBuffer, api.vkDestroyBuffer, info);
  if (result == VK_SUCCESS)
    result = allocateMemory(allocation, usage);
  if (result == VK_SUCCESS)
    result = api.vkBindBufferMemory(getDevice(), allocation.buffer.get(),
                                    allocation.memory.get(), 0);
  if (result == VK_SUCCESS && usage == Usage::Staging)
    result = api.vkMapMemory(getDevice(), allocation.memory.get(), 0,
                             VK_WHOLE_SIZE, 0, &allocation.mapped);
  if (Error error = check(result, "allocate " + Twine(bytes) + " bytes"))
    return error;

  VkBufferDeviceAddressInfo address = {
      VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
      allocation.buffer.get()};
  allocation.address = api.vkGetBufferDeviceAddress(getDevice(), &address);
  return allocation;
}
