//===- Queue.h - Submitting work to a Vulkan device -------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_RUNTIME_VULKAN_QUEUE_H
#define GPUATOMIC_LIB_RUNTIME_VULKAN_QUEUE_H

#include "Runtime/Vulkan/Context.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace gpuatomic::detail::vk {

/// A queue and one command buffer, for one thread at a time.
class Queue {
public:
  using Record = llvm::function_ref<void(VkCommandBuffer)>;

  explicit Queue(const Context &context) : context(context), api(context.api) {}
  llvm::Error open();

  /// Runs what `record` writes after all earlier work, and waits until the host
  /// can see the result.
  llvm::Error submit(const llvm::Twine &action, Record record);

  /// As `submit`, with `prepare` first. Returns the milliseconds that the
  /// commands of `record` took.
  llvm::Expected<double> submitTimed(const llvm::Twine &action, Record prepare,
                                     Record record);

  /// Makes later copies and dispatches see the writes of earlier ones.
  void recordBarrier(VkCommandBuffer commands) const;

private:
  VkResult waitUntilIdle() const;
  void recordBarrierBefore(VkCommandBuffer commands,
                           VkPipelineStageFlags stages,
                           VkAccessFlags accesses) const;

  const Context &context;
  const Api &api;
  VkQueue queue = VK_NULL_HANDLE;
  Owned<VkQueryPool> timestamps;
  Owned<VkCommandPool> pool;
  VkCommandBuffer commandBuffer = VK_NULL_HANDLE;
  /// Work was not seen to end, so the command buffer must not be used again.
  bool isLost = false;
};

} // namespace gpuatomic::detail::vk

#endif // GPUATOMIC_LIB_RUNTIME_VULKAN_QUEUE_H
