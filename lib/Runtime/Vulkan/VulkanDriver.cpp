//===- VulkanDriver.cpp - Buffers, copies and launches --------------------===//

#include "Runtime/Vulkan/Queue.h"
#include "Runtime/Vulkan/Shader.h"
#include "Target/Backend.h"

#include <cstring>
#include <mutex>

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::detail;
using vk::Allocation;
using vk::Usage;

namespace {
/// A dispatch with everything that can fail done.
struct ReadyDispatch {
  VkPipeline pipeline;
  /// Where its arguments lie in the argument buffer, unless they are pushed.
  std::optional<uint64_t> argumentOffset;
};

class VulkanDriver final : public Driver,
                           public std::enable_shared_from_this<VulkanDriver> {
public:
  explicit VulkanDriver(const vk::PhysicalDevice &device) : context(device) {}
  Error open() {
    if (Error error = context.open())
      return error;
    return queue.open();
  }

  const Target &getTarget() const override {
    return context.description.target;
  }
  const DeviceLimits &getLimits() const override {
    return context.description.limits;
  }
  Expected<std::unique_ptr<Buffer>> allocate(uint64_t bytes,
                                             Placement placement) override;
  Expected<std::unique_ptr<Module>> build(const Bundle &bundle) override;
  Error prepare(const Dispatch &dispatch) override;
  Expected<double> run(ArrayRef<Command> commands,
                       const LaunchOptions &options) override;

  Error upload(VkBuffer to, uint64_t offset, const char *data, uint64_t bytes);
  Error download(VkBuffer from, uint64_t offset, char *data, uint64_t bytes);

private:
  Error reserve(std::optional<Allocation> &allocation, uint64_t bytes,
                Usage usage);
  Error copy(VkBuffer from, VkBuffer to, VkBufferCopy region);
  void recordArguments(VkCommandBuffer commands, ArrayRef<uint64_t> slots);
  void record(VkCommandBuffer commands, const Dispatch &dispatch,
              const ReadyDispatch &ready);

  vk::Context context;
  /// Guards what follows, and the modules' pipelines.
  std::mutex mutex;
  std::optional<Allocation> staging;
  std::optional<Allocation> argumentBuffer;
  vk::Queue queue{context};
};

class VulkanBuffer final : public Buffer {
public:
  VulkanBuffer(std::shared_ptr<VulkanDriver> driver, Allocation allocation)
      : driver(std::move(driver)), allocation(std::move(allocation)) {}

  uint64_t getAddress() const override { return allocation.address; }
  uint64_t getSize() const override { return allocation.size; }
  Error write(uint64_t offset, const void *data, uint64_t bytes) override {
    return driver->upload(getHandle(), offset, static_cast<const char *>(data),
                          bytes);
  }
  Error read(uint64_t offset, void *data, uint64_t bytes) override {
    return driver->download(getHandle(), offset, static_cast<char *>(data),
                            bytes);
  }
  VkBuffer getHandle() const { return allocation.buffer.get(); }

private:
  std::shared_ptr<VulkanDriver> driver;
  Allocation allocation;
};

struct VulkanModule final : Module {
  VulkanModule(std::shared_ptr<VulkanDriver> driver, const vk::Context &context)
      : driver(std::move(driver)), shader(context) {}

  std::shared_ptr<VulkanDriver> driver;
  vk::Shader shader;
};
} // namespace

static vk::Shader &getShader(const Dispatch &dispatch) {
  return static_cast<VulkanModule *>(dispatch.module)->shader;
}

Expected<std::unique_ptr<Buffer>> VulkanDriver::allocate(uint64_t bytes,
                                                         Placement placement) {
  Usage usage = Usage::Device;
  if (placement != Placement::Device)
    usage = placement == Placement::Shared ? Usage::Shared : Usage::Host;
  Expected<Allocation> allocation = context.allocate(bytes, usage);
  if (!allocation)
    return allocation.takeError();
  return std::make_unique<VulkanBuffer>(shared_from_this(),
                                        std::move(*allocation));
}

Expected<std::unique_ptr<Module>> VulkanDriver::build(const Bundle &bundle) {
  auto module = std::make_unique<VulkanModule>(shared_from_this(), context);
  if (Error error = module->shader.open(bundle))
    return error;
  return module;
}

Error VulkanDriver::reserve(std::optional<Allocation> &allocation,
                            uint64_t bytes, Usage usage) {
  if (bytes == 0 || (allocation && allocation->size >= bytes))
    return Error::success();
  allocation.reset();
  return context.allocate(PowerOf2Ceil(bytes), usage).moveInto(allocation);
}

/// Larger copies pass through the staging buffer in pieces.
static constexpr uint64_t maxStagingBytes = 16 << 20;

Error VulkanDriver::copy(VkBuffer from, VkBuffer to, VkBufferCopy region) {
  return queue.submit(
      "copy " + Twine(region.size) + " bytes", [&](VkCommandBuffer commands) {
        context.api.vkCmdCopyBuffer(commands, from, to, 1, &region);
      });
}

Error VulkanDriver::upload(VkBuffer to, uint64_t offset, const char *data,
                           uint64_t bytes) {
  std::lock_guard lock(mutex);
  for (uint64_t done = 0; done < bytes; done += maxStagingBytes) {
    uint64_t size = std::min(maxStagingBytes, bytes - done);
    if (Error error = reserve(staging, size, Usage::Staging))
      return error;
    std::memcpy(staging->mapped, data + done, size);
    if (Error error = copy(staging->buffer.get(), to, {0, offset + done, size}))
      return error;
  }
  return Error::success();
}

Error VulkanDriver::download(VkBuffer from, uint64_t offset, char *data,
                             uint64_t bytes) {
  std::lock_guard lock(mutex);
  for (uint64_t done = 0; done < bytes; done += maxStagingBytes) {
    uint64_t size = std::min(maxStagingBytes, bytes - done);
    if (Error error = reserve(staging, size, Usage::Staging))
      return error;
    if (Error error =
            copy(from, staging->buffer.get(), {offset + done, 0, size}))
      return error;
    std::memcpy(data + done, staging->mapped, size);
  }
  return Error::success();
}

/// Fills the argument buffer, which is in device memory since every thread
/// reads it.
void VulkanDriver::recordArguments(VkCommandBuffer commands,
                                   ArrayRef<uint64_t> slots) {
  constexpr size_t maxUpdateSlots = 65536 / sizeof(uint64_t);
  for (size_t done = 0; done < slots.size(); done += maxUpdateSlots) {
    ArrayRef<uint64_t> part = slots.drop_front(done).take_front(maxUpdateSlots);
    context.api.vkCmdUpdateBuffer(commands, argumentBuffer->buffer.get(),
                                  done * sizeof(uint64_t),
                                  part.size() * sizeof(uint64_t), part.data());
  }
  if (!slots.empty())
    queue.recordBarrier(commands);
}

void VulkanDriver::record(VkCommandBuffer commands, const Dispatch &dispatch,
                          const ReadyDispatch &ready) {
  const vk::Api &api = context.api;
  api.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                        ready.pipeline);
  ArrayRef<uint64_t> pushed = dispatch.arguments;
  uint64_t address = 0;
  if (ready.argumentOffset) {
    address = argumentBuffer->address + *ready.argumentOffset;
    pushed = ArrayRef(&address, 1);
  }
  if (!pushed.empty())
    api.vkCmdPushConstants(commands, getShader(dispatch).getLayout(),
                           VK_SHADER_STAGE_COMPUTE_BIT, 0,
                           pushed.size() * sizeof(uint64_t), pushed.data());
  api.vkCmdDispatch(commands, dispatch.grid[0], dispatch.grid[1],
                    dispatch.grid[2]);
}

Error VulkanDriver::prepare(const Dispatch &dispatch) {
  std::lock_guard lock(mutex);
  return getShader(dispatch)
      .getPipeline(dispatch.step->entry, dispatch.block)
      .takeError();
}

Expected<double> VulkanDriver::run(ArrayRef<Command> commands,
                                   const LaunchOptions &options) {
  std::lock_guard lock(mutex);
  SmallVector<ReadyDispatch> readyDispatches(commands.size());
  std::vector<uint64_t> slots;
  for (auto [command, ready] : zip(commands, readyDispatches)) {
    const auto *dispatch = std::get_if<Dispatch>(&command);
    if (!dispatch)
      continue;
    vk::Shader &shader = getShader(*dispatch);
    if (Error error = shader.getPipeline(dispatch->step->entry, dispatch->block)
                          .moveInto(ready.pipeline))
      return error;
    if (!pushesArguments(shader.getTarget(), dispatch->arguments.size())) {
      // Keeps each dispatch's slots aligned to 16 bytes, as buffers are.
      slots.resize(alignTo(slots.size(), 2));
      ready.argumentOffset = slots.size() * sizeof(uint64_t);
      append_range(slots, dispatch->arguments);
    }
  }
  if (Error error = reserve(argumentBuffer, slots.size() * sizeof(uint64_t),
                            Usage::Device))
    return error;

  auto setUp = [&](VkCommandBuffer list) { recordArguments(list, slots); };
  auto recordAll = [&](VkCommandBuffer list) {
    for (auto [index, command, ready] : enumerate(commands, readyDispatches)) {
      if (index != 0)
        queue.recordBarrier(list);
      if (const auto *clear = std::get_if<Clear>(&command))
        context.api.vkCmdFillBuffer(
            list, static_cast<VulkanBuffer *>(clear->buffer)->getHandle(), 0,
            clear->bytes, 0);
      else
        record(list, std::get<Dispatch>(command), ready);
    }
  };
  const char *action = "run the kernel";
  if (options.timed)
    return queue.submitTimed(action, setUp, recordAll);
  if (Error error = queue.submit(action, [&](VkCommandBuffer list) {
        setUp(list);
        recordAll(list);
      }))
    return error;
  return 0;
}

Expected<std::vector<DeviceInfo>> gpuatomic::detail::listVulkanDevices() {
  Expected<ArrayRef<vk::PhysicalDevice>> devices = vk::getPhysicalDevices();
  if (!devices)
    return devices.takeError();
  std::vector<DeviceInfo> infos;
  for (const vk::PhysicalDevice &device : *devices)
    infos.push_back({/*id=*/"", device.description.target.name,
                     !device.description.target.isCPU});
  return infos;
}

Expected<std::shared_ptr<Driver>>
gpuatomic::detail::openVulkanDevice(unsigned index) {
  Expected<ArrayRef<vk::PhysicalDevice>> devices = vk::getPhysicalDevices();
  if (!devices)
    return devices.takeError();
  auto driver = std::make_shared<VulkanDriver>((*devices)[index]);
  if (Error error = driver->open())
    return error;
  return driver;
}
