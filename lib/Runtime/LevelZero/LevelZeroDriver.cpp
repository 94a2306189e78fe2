//===- LevelZeroDriver.cpp - Memory, modules and launches -----------------===//

#include "Runtime/LevelZero/Kernels.h"
#include "Runtime/LevelZero/Queue.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::detail;
using ze::check;
using ze::makeStruct;
using ze::Owned;

namespace {
class LevelZeroDriver final
    : public Driver,
      public std::enable_shared_from_this<LevelZeroDriver> {
public:
  LevelZeroDriver(const ze::PhysicalDevice &device, ze::Description description)
      : api(device.api), device(device), description(std::move(description)) {}
  /// Creates whatever `handles` leaves out.
  Error open(const LevelZeroHandles &handles);

  const Target &getTarget() const override { return description.target; }
  const DeviceLimits &getLimits() const override { return description.limits; }
  Expected<std::unique_ptr<Buffer>> allocate(uint64_t bytes,
                                             Placement placement) override;
  Expected<std::unique_ptr<Module>> build(const Bundle &bundle) override;
  Error prepare(const Dispatch &dispatch) override {
    return getKernel(dispatch).takeError();
  }
  Expected<double> run(ArrayRef<Command> commands,
                       const LaunchOptions &options) override;

  Error copy(void *to, const void *from, uint64_t bytes);
  void release(void *memory) { api.zeMemFree(context.get(), memory); }

  const ze::Api &api;

private:
  Error checkAtomicsOn(Placement placement) const;
  Expected<ze_kernel_handle_t> getKernel(const Dispatch &dispatch) const;
  Error append(const Clear &clear, ze_command_list_handle_t list,
               ze_event_handle_t event) const;
  Error append(const Dispatch &dispatch, ze_kernel_handle_t kernel,
               ze_command_list_handle_t list, ze_event_handle_t event) const;

  const ze::PhysicalDevice &device;
  ze::Description description;
  Owned<ze_context_handle_t> context{nullptr, api.zeContextDestroy};
  ze::Queue queue{api, description.timer};
};

class LevelZeroBuffer final : public Buffer {
public:
  LevelZeroBuffer(std::shared_ptr<LevelZeroDriver> driver, void *memory,
                  uint64_t size)
      : driver(std::move(driver)), memory(static_cast<char *>(memory)),
        size(size) {}
  ~LevelZeroBuffer() override { driver->release(memory); }

  uint64_t getAddress() const override {
    return reinterpret_cast<uintptr_t>(memory);
  }
  uint64_t getSize() const override { return size; }
  Error write(uint64_t offset, const void *data, uint64_t bytes) override {
    return driver->copy(memory + offset, data, bytes);
  }
  Error read(uint64_t offset, void *data, uint64_t bytes) override {
    return driver->copy(data, memory + offset, bytes);
  }
  void *getMemory() const { return memory; }

private:
  std::shared_ptr<LevelZeroDriver> driver;
  char *memory;
  uint64_t size;
};

struct LevelZeroModule final : Module {
  LevelZeroModule(std::shared_ptr<LevelZeroDriver> driver, ze::Builder builder)
      : driver(std::move(driver)), kernels(builder) {}

  std::shared_ptr<LevelZeroDriver> driver;
  ze::Kernels kernels;
};
} // namespace

Error LevelZeroDriver::open(const LevelZeroHandles &handles) {
  auto desc = makeStruct<ze_context_desc_t>(ZE_STRUCTURE_TYPE_CONTEXT_DESC);
  if (handles.context)
    context = ze::borrow<ze_context_handle_t>(handles.context);
  else if (Error error = check(
               ze::create(context, api.zeContextCreate, device.driver, &desc),
               "create a context"))
    return error;
  return queue.open(context.get(), device.handle, description.queueGroup,
                    handles);
}

Error LevelZeroDriver::checkAtomicsOn(Placement placement) const {
  if (placement == Placement::Device)
    return Error::success();
  bool isHost = placement == Placement::Host;
  ze_memory_access_cap_flags_t capabilities =
      isHost ? description.access.hostAllocCapabilities
             : description.access.sharedSingleDeviceAllocCapabilities;
  if (capabilities & ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC)
    return Error::success();
  return createStringError(getTarget().name + " has no atomics on " +
                           (isHost ? "host" : "shared") +
                           " memory; use device memory");
}

Expected<std::unique_ptr<Buffer>>
LevelZeroDriver::allocate(uint64_t bytes, Placement placement) {
  if (Error error = checkAtomicsOn(placement))
    return error;
  auto onDevice = makeStruct<ze_device_mem_alloc_desc_t>(
      ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC);
  auto onHost = makeStruct<ze_host_mem_alloc_desc_t>(
      ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
  auto relaxed = makeStruct<ze_relaxed_allocation_limits_exp_desc_t>(
      ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC);
  relaxed.flags = ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE;
  // Intel's driver holds an allocation to 4 GiB on some chips, and host memory
  // to the limit of its first device. The size has been checked.
  if (description.hasRelaxedLimits)
    (placement == Placement::Host ? onHost.pNext : onDevice.pNext) = &relaxed;
  constexpr size_t alignment = 64;
  void *memory = nullptr;
  ze_result_t result = ZE_RESULT_SUCCESS;
  switch (placement) {
  case Placement::Device:
    result = api.zeMemAllocDevice(context.get(), &onDevice, bytes, alignment,
                                  device.handle, &memory);
    break;
  case Placement::Shared:
    result = api.zeMemAllocShared(context.get(), &onDevice, &onHost, bytes,
                                  alignment, device.handle, &memory);
    break;
  case Placement::Host:
    result =
        api.zeMemAllocHost(context.get(), &onHost, bytes, alignment, &memory);
    break;
  }

  std::unique_ptr<Buffer> buffer;
  if (result == ZE_RESULT_SUCCESS) {
    buffer =
        std::make_unique<LevelZeroBuffer>(shared_from_this(), memory, bytes);
    // Intel's driver commits device memory late. This makes a shortage show
    // here, and not halfway through a launch plan.
    if (placement == Placement::Device &&
        api.zeContextMakeMemoryResident(context.get(), device.handle, memory,
                                        bytes) ==
            ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY)
      result = ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
  }
  if (Error error = check(result, "allocate " + Twine(bytes) + " bytes"))
    return error;
  return buffer;
}

Expected<std::unique_ptr<Module>> LevelZeroDriver::build(const Bundle &bundle) {
  auto module = std::make_unique<LevelZeroModule>(
      shared_from_this(), ze::Builder{api, context.get(), device.handle,
                                      description.buildFlags.c_str()});
  if (Error error = module->kernels.open(bundle))
    return error;
  return module;
}

Error LevelZeroDriver::copy(void *to, const void *from, uint64_t bytes) {
  // The driver pins the host's side of a copy, and maps it as one allocation.
  constexpr uint64_t chunk = uint64_t{1} << 28;
  std::string action = "copy " + std::to_string(bytes) + " bytes";
  for (uint64_t offset = 0; offset < bytes; offset += chunk) {
    auto appendCopy = [&](size_t, ze_command_list_handle_t list,
                          ze_event_handle_t event) {
      return check(api.zeCommandListAppendMemoryCopy(
                       list, static_cast<char *>(to) + offset,
                       static_cast<const char *>(from) + offset,
                       std::min(chunk, bytes - offset), event, 0, nullptr),
                   action);
    };
    if (Error error =
            queue.submit(1, /*timed=*/false, action, appendCopy).takeError())
      return error;
  }
  return Error::success();
}

Error LevelZeroDriver::append(const Clear &clear, ze_command_list_handle_t list,
                              ze_event_handle_t event) const {
  // Every queue group takes a pattern of one byte.
  static constexpr uint8_t zero = 0;
  return check(api.zeCommandListAppendMemoryFill(
                   list,
                   static_cast<LevelZeroBuffer *>(clear.buffer)->getMemory(),
                   &zero, sizeof(zero), clear.bytes, event, 0, nullptr),
               "clear scratch memory");
}

Error LevelZeroDriver::append(const Dispatch &dispatch,
                              ze_kernel_handle_t kernel,
                              ze_command_list_handle_t list,
                              ze_event_handle_t event) const {
  const std::string &entry = dispatch.step->entry;
  for (auto [index, argument, value] :
       enumerate(dispatch.step->arguments, dispatch.arguments)) {
    // Intel's driver looks a pointer's value up among its allocations, so a
    // null pointer is passed as no value at all.
    bool isNull = argument.isPointer && value == 0;
    // Workgroup memory has a size, which cannot be 0, and no value.
    size_t bytes = argument.isLocal ? alignTo(std::max<uint64_t>(value, 1), 16)
                                    : argument.bytes;
    if (Error error =
            check(api.zeKernelSetArgumentValue(
                      kernel, index, bytes,
                      isNull || argument.isLocal ? nullptr : &value),
                  "pass argument " + Twine(index) + " to '" + entry + "'"))
      return error;
  }

  auto [x, y, z] = dispatch.block;
  ze_group_count_t grid = {dispatch.grid[0], dispatch.grid[1],
                           dispatch.grid[2]};
  ze_result_t result = api.zeKernelSetGroupSize(kernel, x, y, z);
  if (result == ZE_RESULT_SUCCESS)
    result = api.zeCommandListAppendLaunchKernel(list, kernel, &grid, event, 0,
                                                 nullptr);
  return check(result, "launch '" + entry + "'");
}

Expected<ze_kernel_handle_t>
LevelZeroDriver::getKernel(const Dispatch &dispatch) const {
  for (auto [groups, size] : zip(dispatch.grid, dispatch.block))
    if (uint64_t threads = uint64_t{groups} * size;
        threads > description.maxThreads)
      return createStringError(
          Twine(threads) +
          " threads along one dimension are past the device's limit of " +
          Twine(description.maxThreads));
  return static_cast<LevelZeroModule *>(dispatch.module)
      ->kernels.get(dispatch.step->entry);
}

Expected<double> LevelZeroDriver::run(ArrayRef<Command> commands,
                                      const LaunchOptions &options) {
  // Building comes first, and leaves the queue to other threads.
  SmallVector<ze_kernel_handle_t> kernels(commands.size());
  for (auto [command, kernel] : zip(commands, kernels))
    if (const auto *dispatch = std::get_if<Dispatch>(&command))
      if (Error error = getKernel(*dispatch).moveInto(kernel))
        return error;

  return queue.submit(commands.size(), options.timed, "run the kernel",
                      [&](size_t index, ze_command_list_handle_t list,
                          ze_event_handle_t event) {
                        if (const auto *clear =
                                std::get_if<Clear>(&commands[index]))
                          return append(*clear, list, event);
                        return append(std::get<Dispatch>(commands[index]),
                                      kernels[index], list, event);
                      });
}

Expected<std::vector<DeviceInfo>> gpuatomic::detail::listLevelZeroDevices() {
  Expected<ArrayRef<ze::PhysicalDevice>> devices = ze::getPhysicalDevices();
  if (!devices)
    return devices.takeError();
  std::vector<DeviceInfo> infos;
  for (const ze::PhysicalDevice &device : *devices)
    infos.push_back({/*id=*/"", StringRef(device.properties.name).trim().str(),
                     device.isGPU()});
  return infos;
}

static Expected<std::shared_ptr<Driver>>
openDriver(const ze::PhysicalDevice &device, const LevelZeroHandles &handles) {
  Expected<ze::Description> description = ze::describe(device);
  if (!description)
    return description.takeError();
  auto driver =
      std::make_shared<LevelZeroDriver>(device, std::move(*description));
  if (Error error = driver->open(handles))
    return error;
  return driver;
}

Expected<std::shared_ptr<Driver>>
gpuatomic::detail::openLevelZeroDevice(unsigned index) {
  Expected<ArrayRef<ze::PhysicalDevice>> devices = ze::getPhysicalDevices();
  if (!devices)
    return devices.takeError();
  return openDriver((*devices)[index], {});
}

Expected<std::shared_ptr<Driver>>
gpuatomic::detail::adoptLevelZeroDevice(const LevelZeroHandles &handles,
                                        unsigned &index) {
  if (!handles.context || !handles.device)
    return createStringError("both a context and a device are needed");
  if (handles.queue && handles.immediateList)
    return createStringError(
        "give a queue or an immediate command list, not both");
  Expected<ArrayRef<ze::PhysicalDevice>> devices = ze::getPhysicalDevices();
  if (!devices)
    return devices.takeError();
  for (index = 0; index < devices->size(); ++index)
    if ((*devices)[index].handle == handles.device)
      return openDriver((*devices)[index], handles);
  return createStringError(
      "the handle is not that of a device which the loader lists; for one tile "
      "of a GPU, set ZE_FLAT_DEVICE_HIERARCHY=FLAT");
}
