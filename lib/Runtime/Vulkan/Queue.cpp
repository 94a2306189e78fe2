//===- Queue.cpp - Submitting work to a Vulkan device ---------------------===//

#include "Runtime/Vulkan/Queue.h"

#include <chrono>
#include <thread>

using namespace llvm;
using namespace gpuatomic::detail::vk;

static constexpr VkPipelineStageFlags workStages =
    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
static constexpr VkAccessFlags workWrites =
    VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
static constexpr VkAccessFlags workReads =
    VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT;

Error Queue::open() {
  VkDevice device = context.getDevice();
  uint32_t family = context.description.queueFamily;
  api.vkGetDeviceQueue(device, family, 0, &queue);

  auto queryInfo = makeStruct<VkQueryPoolCreateInfo>(
      VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO);
  queryInfo.queryType = VK_QUERY_TYPE_TIMESTAMP;
  queryInfo.queryCount = 2;
  VkResult result = context.create(timestamps, api.vkCreateQueryPool,
                                   api.vkDestroyQueryPool, queryInfo);

  VkCommandPoolCreateInfo poolInfo = {
      VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
      VK_COMMAND_POOL_CREATE_TRANSIENT_BIT, family};
  if (result == VK_SUCCESS)
    result = context.create(pool, api.vkCreateCommandPool,
                            api.vkDestroyCommandPool, poolInfo);

  VkCommandBufferAllocateInfo bufferInfo = {
      VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool.get(),
      VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  if (result == VK_SUCCESS)
    result = api.vkAllocateCommandBuffers(device, &bufferInfo, &commandBuffer);
  return check(result, "create a command buffer");
}

void Queue::recordBarrierBefore(VkCommandBuffer commands,
                                VkPipelineStageFlags stages,
                                VkAccessFlags accesses) const {
  VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                             workWrites, accesses};
  api.vkCmdPipelineBarrier(commands, workStages, stages, 0, 1, &barrier, 0,
                           nullptr, 0, nullptr);
}

void Queue::recordBarrier(VkCommandBuffer commands) const {
  recordBarrierBefore(commands, workStages, workReads | workWrites);
}

/// A wait that runs out of memory leaves the work pending, and all that it uses
/// must stay as it is. So it is tried again, for a second in all.
VkResult Queue::waitUntilIdle() const {
  constexpr int maxTries = 100;
  for (int tries = 1;; ++tries) {
    VkResult result = api.vkQueueWaitIdle(queue);
    if (result == VK_SUCCESS || result == VK_ERROR_DEVICE_LOST ||
        tries == maxTries)
      return result;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

Error Queue::submit(const Twine &action, Record record) {
  auto begin = makeStruct<VkCommandBufferBeginInfo>(
      VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
  begin.flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
  VkResult result =
      isLost ? VK_ERROR_DEVICE_LOST
             : api.vkResetCommandPool(context.getDevice(), pool.get(), 0);
  if (result == VK_SUCCESS)
    result = api.vkBeginCommandBuffer(commandBuffer, &begin);
  if (result == VK_SUCCESS) {
    // Waiting for the queue orders work, but makes no write visible.
    recordBarrier(commandBuffer);
    record(commandBuffer);
    recordBarrierBefore(commandBuffer, VK_PIPELINE_STAGE_HOST_BIT,
                        VK_ACCESS_HOST_READ_BIT);
    result = api.vkEndCommandBuffer(commandBuffer);
  }

  auto info = makeStruct<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
  info.commandBufferCount = 1;
  info.pCommandBuffers = &commandBuffer;
  if (result == VK_SUCCESS)
    result = api.vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE);
  isLost = result == VK_ERROR_DEVICE_LOST;
  if (result == VK_SUCCESS) {
    result = waitUntilIdle();
    isLost = result != VK_SUCCESS;
  }
  return check(result, action);
}

Expected<double> Queue::submitTimed(const Twine &action, Record prepare,
                                    Record record) {
  const Timer &timer = context.description.timer;
  if (timer.validBits == 0)
    return createStringError(context.description.target.name +
                             " has no timestamps, so a launch cannot be timed");

  auto start = std::chrono::steady_clock::now();
  if (Error error = submit(action, [&](VkCommandBuffer commands) {
        api.vkCmdResetQueryPool(commands, timestamps.get(), 0, 2);
        prepare(commands);
        // At the bottom of the pipe, a stamp waits for all that precedes it.
        api.vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                timestamps.get(), 0);
        record(commands);
        api.vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                timestamps.get(), 1);
      }))
    return error;
  std::chrono::duration<double> elapsed =
      std::chrono::steady_clock::now() - start;

  std::array<uint64_t, 2> stamps = {};
  if (Error error =
          check(api.vkGetQueryPoolResults(
                    context.getDevice(), timestamps.get(), 0, 2, sizeof(stamps),
                    stamps.data(), sizeof(uint64_t),
                    VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
                "read the device's timestamps"))
    return error;
  return 1e3 * timer.getSeconds(stamps[0], stamps[1], elapsed.count());
}
