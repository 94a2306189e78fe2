//===- CUDADriver.cpp - NVIDIA GPUs through the driver API ----------------===//

#include "Runtime/CUDA/Memory.h"
#include "Runtime/CUDA/Timer.h"
#include "Support/Error.h"
#include "Support/Text.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::detail;
using namespace gpuatomic::detail::cuda;

namespace {
/// What a device reports without a context.
struct Properties {
  DeviceHandle handle = 0;
  std::string name;
  unsigned sm = 0;
  unsigned launchMemoryBytes = 0;
  DeviceLimits limits;
  bool hasManagedMemory = false;
  bool mapsHostMemory = false;
};

class CUDADriver final : public Driver {
public:
  CUDADriver(std::shared_ptr<Context> shared, Properties reported)
      : context(std::move(shared)), api(context->api),
        properties(std::move(reported)), target(getCUDATarget(properties.sm)),
        timer(context) {
    target.launchMemoryBytes = properties.launchMemoryBytes;
  }
  ~CUDADriver() override;

  const Target &getTarget() const override { return target; }
  const DeviceLimits &getLimits() const override { return properties.limits; }
  Expected<std::unique_ptr<Buffer>> allocate(uint64_t bytes,
                                             Placement placement) override;
  Expected<std::unique_ptr<Module>> build(const Bundle &bundle) override;
  Error checkStream(const LaunchOptions &options,
                    bool usesScratch) const override;
  Expected<double> run(ArrayRef<Command> commands,
                       const LaunchOptions &options) override;
  Expected<double> runExclusive(ArrayRef<Command> commands,
                                const LaunchOptions &options) override;

private:
  Error enqueue(const Clear &clear, StreamHandle stream);
  Error enqueue(const Dispatch &dispatch, StreamHandle stream);

  std::shared_ptr<Context> context;
  const Functions &api;
  Properties properties;
  Target target;
  Timer timer;
  /// Follows the last commands that used the scratch memory. A stream's handle
  /// could not stand for them: it may be destroyed, and its value used again.
  EventHandle scratchFree = nullptr;
};
} // namespace

CUDADriver::~CUDADriver() {
  if (scratchFree)
    context->releaseWhenIdle([&] { api.cuEventDestroy(scratchFree); });
}

Expected<std::unique_ptr<Buffer>> CUDADriver::allocate(uint64_t bytes,
                                                       Placement placement) {
  if (placement == Placement::Shared && !properties.hasManagedMemory)
    return makeError(properties.name + " has no shared (managed) memory");
  if (placement == Placement::Host && !properties.mapsHostMemory)
    return makeError(properties.name + " cannot address host memory");
  return allocateBuffer(context, bytes, placement);
}

Expected<std::unique_ptr<Module>> CUDADriver::build(const Bundle &bundle) {
  SmallVector<const Step *> steps;
  for (const Kernel &kernel : bundle.kernels) {
    for (const Variant &variant : kernel.variants)
      steps.push_back(&variant.step);
    append_range(steps, make_pointer_range(kernel.after));
  }
  return PTXModule::build(
      context, bundle.code, steps,
      std::max(target.workgroupMemoryBytes, target.launchMemoryBytes));
}

static const PTXModule::Entry &getEntry(const Dispatch &dispatch) {
  return static_cast<PTXModule *>(dispatch.module)
      ->getEntry(dispatch.step->entry);
}

/// Refuses ahead of the first command what the driver would refuse midway.
static Error checkBlockSizes(ArrayRef<Command> commands) {
  for (const Command &command : commands) {
    const auto *dispatch = std::get_if<Dispatch>(&command);
    if (!dispatch)
      continue;
    int threads = dispatch->block[0] * dispatch->block[1] * dispatch->block[2];
    int most = getEntry(*dispatch).maxThreads;
    if (threads > most)
      return makeError("a block of " + countOf(threads, "thread") +
                       " is past the limit of " + Twine(most) +
                       " that the device sets for " +
                       quote(dispatch->step->entry));
    uint64_t room = getEntry(*dispatch).maxSharedBytes;
    if (dispatch->sharedBytes > room)
      return makeError(
          "the launch asks for " + formatBytes(dispatch->sharedBytes) +
          " of workgroup memory, but " + quote(dispatch->step->entry) +
          " leaves " + formatBytes(room));
  }
  return Error::success();
}

Error CUDADriver::enqueue(const Clear &clear, StreamHandle stream) {
  return api.check(api.cuMemsetD32Async(clear.buffer->getAddress(), 0,
                                        clear.bytes / 4, stream),
                   "clear the scratch memory");
}

Error CUDADriver::enqueue(const Dispatch &dispatch, StreamHandle stream) {
  // The driver reads as many bytes as each parameter has: the low ones.
  SmallVector<void *, 24> arguments;
  for (const uint64_t &argument : dispatch.arguments)
    arguments.push_back(const_cast<uint64_t *>(&argument));
  const auto &grid = dispatch.grid, &block = dispatch.block;
  return api.check(api.cuLaunchKernel(getEntry(dispatch).function, grid[0],
                                      grid[1], grid[2], block[0], block[1],
                                      block[2], dispatch.sharedBytes, stream,
                                      arguments.data(), nullptr),
                   Twine("launch '") + dispatch.step->entry + "'");
}

/// Without the caller's own, the legacy default stream.
static StreamHandle getStream(const LaunchOptions &options) {
  return static_cast<StreamHandle>(options.stream.value_or(nullptr));
}

/// A graph would keep the address of scratch memory that a later launch may
/// free, and the waits that guard it or read a timer would spoil the capture.
Error CUDADriver::checkStream(const LaunchOptions &options,
                              bool usesScratch) const {
  if (!options.stream || (!usesScratch && !options.timed))
    return Error::success();
  CaptureStatus status = CaptureStatus::None;
  if (Error error = context->enter([&] {
        return api.check(api.cuStreamIsCapturing(getStream(options), &status),
                         "use the stream");
      }))
    return error;
  if (status == CaptureStatus::None)
    return Error::success();
  return makeError(
      Twine("the stream is capturing a graph, which cannot hold ") +
      (usesScratch ? "a launch with scratch memory, such as an exact sum"
                   : "a timed launch"));
}

Expected<double> CUDADriver::run(ArrayRef<Command> commands,
                                 const LaunchOptions &options) {
  if (Error error = checkBlockSizes(commands))
    return error;
  StreamHandle stream = getStream(options);
  auto enqueueAll = [&]() -> Error {
    for (const Command &command : commands)
      if (Error error = std::visit(
              [&](const auto &c) { return enqueue(c, stream); }, command))
        return error;
    return Error::success();
  };

  double milliseconds = 0;
  auto submit = [&]() -> Error {
    if (options.timed)
      return timer.measure(stream, commands.size(), enqueueAll)
          .moveInto(milliseconds);
    Error error = enqueueAll();
    if (error || options.stream)
      return error;
    return api.check(api.cuStreamSynchronize(stream), "finish the launch");
  };
  if (Error error = context->enter(submit))
    return error;
  return milliseconds;
}

Expected<double> CUDADriver::runExclusive(ArrayRef<Command> commands,
                                          const LaunchOptions &options) {
  StreamHandle stream = getStream(options);
  double milliseconds = 0;
  auto submit = [&]() -> Error {
    Result result = scratchFree ? api.cuStreamWaitEvent(stream, scratchFree, 0)
                                : api.cuEventCreate(&scratchFree,
                                                    EventFlags::DisableTiming);
    if (Error error = api.check(result, "wait for the scratch memory"))
      return error;
    // Even after a failure some commands may be queued, so the event follows.
    Error error = run(commands, options).moveInto(milliseconds);
    result = api.cuEventRecord(scratchFree, stream);
    return error ? std::move(error)
                 : api.check(result, "release the scratch memory");
  };
  if (Error error = context->enter(submit))
    return error;
  return milliseconds;
}

static Expected<Properties> queryProperties(const Functions &api, int ordinal) {
  Properties properties;
  Result result = api.cuDeviceGet(&properties.handle, ordinal);
  auto get = [&](DeviceAttribute first, int offset = 0) {
    int value = 0;
    if (result == 0)
      result = api.cuDeviceGetAttribute(
          &value, DeviceAttribute(int(first) + offset), properties.handle);
    return value;
  };
  properties.sm = 10 * get(DeviceAttribute::ComputeCapabilityMajor) +
                  get(DeviceAttribute::ComputeCapabilityMinor);
  properties.hasManagedMemory = get(DeviceAttribute::ManagedMemory);
  properties.mapsHostMemory = get(DeviceAttribute::CanMapHostMemory);
  properties.launchMemoryBytes = get(DeviceAttribute::OptInSharedBytes);
  DeviceLimits &limits = properties.limits;
  limits.units = get(DeviceAttribute::Multiprocessors);
  for (int d = 0; d < 3; ++d) {
    limits.maxBlock[d] = get(DeviceAttribute::MaxBlockX, d);
    limits.maxGrid[d] = get(DeviceAttribute::MaxGridX, d);
  }

  char name[256] = {};
  size_t memoryBytes = 0;
  if (result == 0)
    result = api.cuDeviceGetName(name, sizeof(name) - 1, properties.handle);
  if (result == 0)
    result = api.cuDeviceTotalMem(&memoryBytes, properties.handle);
  if (Error error = api.check(result, "query CUDA device " + Twine(ordinal)))
    return error;
  properties.name = name;
  limits.memoryBytes = limits.maxAllocationBytes = memoryBytes;
  return properties;
}

// Positions are CUDA's own ordinals, so `cuda:1` is the same GPU in PyTorch.
Expected<std::vector<DeviceInfo>> gpuatomic::detail::listCUDADevices() {
  Expected<const Functions &> api = loadFunctions();
  if (!api)
    return api.takeError();
  int count = 0;
  if (Error error =
          api->check(api->cuDeviceGetCount(&count), "count the CUDA devices"))
    return error;
  std::vector<DeviceInfo> devices;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    Expected<Properties> properties = queryProperties(*api, ordinal);
    if (!properties)
      return properties.takeError();
    devices.push_back({/*id=*/"", properties->name, /*isGPU=*/true});
  }
  return devices;
}

Expected<std::shared_ptr<Driver>>
gpuatomic::detail::openCUDADevice(unsigned index) {
  Expected<const Functions &> api = loadFunctions();
  if (!api)
    return api.takeError();
  Expected<Properties> properties = queryProperties(*api, index);
  if (!properties)
    return properties.takeError();
  if (properties->sm < 60)
    return makeError(properties->name + " is sm_" + Twine(properties->sm) +
                     ", older than sm_60");
  Expected<std::shared_ptr<Context>> context =
      Context::retain(*api, properties->handle);
  if (!context)
    return context.takeError();
  return std::make_shared<CUDADriver>(std::move(*context),
                                      std::move(*properties));
}
