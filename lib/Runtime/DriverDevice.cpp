//===- DriverDevice.cpp - The public device over a driver -----------------===//

#include "Runtime/DriverDevice.h"

#include "Runtime/Compatibility.h"
#include "Runtime/Plan.h"
#include "Support/Error.h"
#include "Support/Text.h"
#include "llvm/Support/MathExtras.h"

#include <mutex>

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::detail;

namespace {
/// Keeps copies that are out of range, or empty, from a driver's buffer.
class CheckedBuffer final : public Buffer {
public:
  explicit CheckedBuffer(std::unique_ptr<Buffer> memory)
      : memory(std::move(memory)) {}

  uint64_t getAddress() const override { return memory->getAddress(); }
  uint64_t getSize() const override { return memory->getSize(); }
  Error write(uint64_t offset, const void *data, uint64_t bytes) override {
    Error error = checkRange(offset, bytes);
    return error || bytes == 0 ? std::move(error)
                               : memory->write(offset, data, bytes);
  }
  Error read(uint64_t offset, void *data, uint64_t bytes) override {
    Error error = checkRange(offset, bytes);
    return error || bytes == 0 ? std::move(error)
                               : memory->read(offset, data, bytes);
  }

private:
  Error checkRange(uint64_t offset, uint64_t bytes) const {
    if (SaturatingAdd(offset, bytes) <= getSize())
      return Error::success();
    return makeError("a copy of " + countOf(bytes, "byte") + " at offset " +
                     Twine(offset) + " is outside a buffer of " +
                     countOf(getSize(), "byte"));
  }

  std::unique_ptr<Buffer> memory;
};

/// A built bundle, and its variants that the driver has refused.
class Code {
public:
  Error build(Driver &driver, const Bundle &bundle) {
    return driver.build(bundle).moveInto(module);
  }
  /// Makes a launch's commands from variants that the driver builds, or else
  /// from the kernel's own entry point. Gives the first variant.
  Expected<StringRef> emit(Driver &driver, const Kernel &kernel,
                           PlanEvaluator &evaluator, Clear scratch,
                           SmallVectorImpl<Command> &commands);

private:
  std::unique_ptr<Module> module;
  std::mutex mutex;
  SmallVector<const Step *> broken;
};

class DriverDevice final : public Device,
                           public std::enable_shared_from_this<DriverDevice> {
public:
  DriverDevice(std::shared_ptr<Driver> driver, DeviceInfo info,
               uint64_t scratchLimit)
      : driver(std::move(driver)), info(std::move(info)),
        scratchLimit(scratchLimit) {}

  const DeviceInfo &getInfo() const override { return info; }
  const Target &getTarget() const override { return driver->getTarget(); }
  Expected<std::unique_ptr<Buffer>> allocate(uint64_t bytes,
                                             Placement placement) override;
  Expected<std::unique_ptr<Program>> load(Bundle bundle) override;

  Expected<LaunchResult> launch(Code &code, const Kernel &kernel,
                                ArrayRef<Argument> arguments,
                                const LaunchOptions &options);

private:
  Expected<std::unique_ptr<Buffer>> allocatePadded(uint64_t bytes,
                                                   Placement placement);
  Error reserveScratch(uint64_t bytes);
  Error checkAssertions(const Kernel &kernel);

  std::shared_ptr<Driver> driver;
  DeviceInfo info;
  uint64_t scratchLimit;
  /// Launches take turns with one block, so its size does not grow with the
  /// number of threads or streams.
  std::mutex scratchMutex;
  std::unique_ptr<Buffer> scratch;
  /// Past these, the block is zero once the launches so far have ended.
  uint64_t dirtyBytes = 0;
};

class LoadedProgram final : public Program {
public:
  LoadedProgram(std::shared_ptr<DriverDevice> device, Bundle bundle)
      : device(std::move(device)), bundle(std::move(bundle)) {}

  Error build(Driver &driver) { return code.build(driver, bundle); }
  const Bundle &getBundle() const override { return bundle; }
  Expected<LaunchResult> launch(StringRef name, ArrayRef<Argument> arguments,
                                const LaunchOptions &options) override;

private:
  std::shared_ptr<DriverDevice> device;
  Bundle bundle;
  Code code;
};
} // namespace

/// Gives the step of the first tuned variant that the driver cannot build.
static const Step *findBroken(Driver &driver, const Kernel &kernel,
                              ArrayRef<Command> commands) {
  for (const Command &command : commands)
    if (const auto *dispatch = std::get_if<Dispatch>(&command))
      for (const Variant &variant : ArrayRef(kernel.variants).drop_back())
        if (dispatch->step == &variant.step &&
            errorToBool(driver.prepare(*dispatch)))
          return dispatch->step;
  return nullptr;
}

Expected<StringRef> Code::emit(Driver &driver, const Kernel &kernel,
                               PlanEvaluator &evaluator, Clear scratch,
                               SmallVectorImpl<Command> &commands) {
  while (true) {
    std::unique_lock lock(mutex);
    SmallVector<const Step *> skipped = broken;
    lock.unlock();
    commands.clear();
    Expected<StringRef> variant = evaluator.emit(
        module.get(), scratch,
        scratch.buffer ? scratch.buffer->getAddress() : 0, skipped, commands);
    const Step *step = variant ? findBroken(driver, kernel, commands) : nullptr;
    if (!step)
      return variant;
    lock.lock();
    broken.push_back(step);
  }
}

Expected<std::unique_ptr<Buffer>>
DriverDevice::allocatePadded(uint64_t bytes, Placement placement) {
  uint64_t limit = alignDown(driver->getLimits().maxAllocationBytes, 4);
  if (bytes > limit)
    return makeError("cannot allocate " + formatBytes(bytes) +
                     ": the limit on " + info.id + " is " + formatBytes(limit));
  return driver->allocate(alignTo(std::max<uint64_t>(bytes, 1), 4), placement);
}

Expected<std::unique_ptr<Buffer>> DriverDevice::allocate(uint64_t bytes,
                                                         Placement placement) {
  Expected<std::unique_ptr<Buffer>> memory = allocatePadded(bytes, placement);
  if (!memory)
    return memory.takeError();
  return std::make_unique<CheckedBuffer>(std::move(*memory));
}

Expected<std::unique_ptr<Program>> DriverDevice::load(Bundle bundle) {
  if (Error error = bundle.verify())
    return error;
  if (Error error = checkCompatible(bundle, getTarget()))
    return addContext("cannot run on " + info.id + " (" + info.name + ")",
                      std::move(error));
  auto program =
      std::make_unique<LoadedProgram>(shared_from_this(), std::move(bundle));
  if (Error error = program->build(*driver))
    return error;
  return program;
}

Error DriverDevice::reserveScratch(uint64_t bytes) {
  if (scratch && scratch->getSize() >= bytes)
    return Error::success();
  // The old block goes first, or both would have to fit at once.
  scratch.reset();
  dirtyBytes = bytes;
  return addContext("scratch memory",
                    allocatePadded(bytes, Placement::Device).moveInto(scratch));
}

Error DriverDevice::checkAssertions(const Kernel &kernel) {
  if (kernel.assertions.empty())
    return Error::success();
  uint32_t failed = 0;
  if (Error error = scratch->read(0, &failed, sizeof(failed)))
    return error;
  return gpuatomic::detail::checkAssertions(kernel, failed);
}

Expected<LaunchResult> DriverDevice::launch(Code &code, const Kernel &kernel,
                                            ArrayRef<Argument> arguments,
                                            const LaunchOptions &options) {
  PlanEvaluator evaluator(driver->getTarget(), driver->getLimits(), kernel,
                          arguments, options, scratchLimit);
  if (Error error = evaluator.prepare())
    return error;
  LaunchResult result;
  if (evaluator.isEmpty())
    return result;

  std::unique_lock<std::mutex> lock(scratchMutex, std::defer_lock);
  bool usesScratch = evaluator.getScratchBytes() != 0;
  if (Error error = driver->checkStream(options, usesScratch))
    return error;
  if (usesScratch) {
    lock.lock();
    if (Error error = reserveScratch(evaluator.getScratchBytes()))
      return error;
  }
  SmallVector<Command, 4> commands;
  Clear clear = usesScratch ? Clear{scratch.get(), dirtyBytes} : Clear{};
  if (Error error = code.emit(*driver, kernel, evaluator, clear, commands)
                        .moveInto(result.variant))
    return error;
  if (commands.empty())
    return result;
  // A launch that fails may leave anything in its scratch.
  if (usesScratch)
    dirtyBytes = std::max(dirtyBytes, evaluator.getScratchBytes());
  Expected<double> time = usesScratch ? driver->runExclusive(commands, options)
                                      : driver->run(commands, options);
  if (!time)
    return time.takeError();
  if (Error error = checkAssertions(kernel))
    return error;
  if (usesScratch)
    dirtyBytes = evaluator.getDirtyBytes();
  result.milliseconds = *time;
  return result;
}

Expected<LaunchResult> LoadedProgram::launch(StringRef name,
                                             ArrayRef<Argument> arguments,
                                             const LaunchOptions &options) {
  Expected<const Kernel *> kernel = bundle.findKernel(name);
  if (!kernel)
    return kernel.takeError();
  Expected<LaunchResult> result =
      device->launch(code, **kernel, arguments, options);
  if (!result)
    return addContext("kernel " + quote((*kernel)->name), result.takeError());
  return result;
}

static Expected<uint64_t> getScratchLimit(const DeviceLimits &limits) {
  // Some room is left for the gaps that align the plan's buffers.
  uint64_t largest =
      limits.maxAllocationBytes - limits.maxAllocationBytes / 1024;
  const char *setting = getenv("GPUATOMIC_SCRATCH_LIMIT");
  if (!setting || !*setting)
    return std::min({limits.memoryBytes / 4, largest, uint64_t(2) << 30});

  static constexpr StringRef suffixes[] = {"", "K", "M", "G"};
  StringRef text = StringRef(setting).trim();
  uint64_t count;
  if (!text.consumeInteger(10, count))
    for (auto [power, suffix] : enumerate(suffixes))
      if (text.equals_insensitive(suffix))
        return std::min(SaturatingMultiply(count, uint64_t(1) << (10 * power)),
                        largest);
  return makeError(
      "GPUATOMIC_SCRATCH_LIMIT is " + quote(setting) +
      ", but must be a number of bytes with an optional K, M or G");
}

Expected<std::shared_ptr<Device>>
gpuatomic::detail::makeDevice(std::shared_ptr<Driver> driver, DeviceInfo info) {
  Expected<uint64_t> scratchLimit = getScratchLimit(driver->getLimits());
  if (!scratchLimit)
    return scratchLimit.takeError();
  return std::make_shared<DriverDevice>(std::move(driver), std::move(info),
                                        *scratchLimit);
}
