//===- Driver.h - What each API supplies to the runtime ---------*- C++ -*-===//
//
// Argument checks, launch plans and scratch memory are the same for every API.
// A driver only moves bytes and dispatches entry points.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_LIB_RUNTIME_DRIVER_H
#define GPUATOMIC_LIB_RUNTIME_DRIVER_H

#include "gpuatomic/Runtime/Runtime.h"

#include <variant>

namespace gpuatomic::detail {

struct DeviceLimits {
  std::array<uint64_t, 3> maxGrid = {};
  std::array<uint64_t, 3> maxBlock = {};
  uint64_t maxAllocationBytes = 0;
  uint64_t memoryBytes = 0;
  /// Multiprocessors, Xe cores or CPU threads.
  uint64_t units = 1;
};

/// Code that a driver has built.
class Module {
public:
  virtual ~Module() = default;
};

/// Sets a whole buffer of this device, up to `bytes`, to zero.
struct Clear {
  Buffer *buffer;
  /// A multiple of 4.
  uint64_t bytes;
};

/// A step with its expressions evaluated, and checked against the limits.
struct Dispatch {
  Module *module;
  /// Names the entry point and gives each argument's kind and size.
  const Step *step;
  std::array<uint32_t, 3> grid;
  std::array<uint32_t, 3> block;
  llvm::SmallVector<uint64_t, 24> arguments;
  uint64_t sharedBytes = 0;
};

using Command = std::variant<Clear, Dispatch>;

/// One open device. Its methods, and those of its buffers, are thread-safe.
/// Its buffers and modules keep it alive.
class Driver {
public:
  virtual ~Driver() = default;
  virtual const Target &getTarget() const = 0;
  virtual const DeviceLimits &getLimits() const = 0;

  /// `bytes` is a positive multiple of 4.
  virtual llvm::Expected<std::unique_ptr<Buffer>>
  allocate(uint64_t bytes, Placement placement) = 0;
  virtual llvm::Expected<std::unique_ptr<Module>>
  build(const Bundle &bundle) = 0;
  /// Builds what a dispatch needs, if that was put off, and runs nothing.
  virtual llvm::Error prepare(const Dispatch &dispatch) {
    return llvm::Error::success();
  }
  /// Refuses a launch that its stream cannot take, before anything is done.
  virtual llvm::Error checkStream(const LaunchOptions &options,
                                  bool usesScratch) const {
    return llvm::Error::success();
  }
  /// Runs the commands in order, each seeing the writes of those before it,
  /// and waits unless the options give a stream. Returns their device time in
  /// milliseconds if the options ask for it.
  virtual llvm::Expected<double> run(llvm::ArrayRef<Command> commands,
                                     const LaunchOptions &options) = 0;
  /// As `run`, for commands that use the device's scratch memory: they start
  /// only when those of the last such call have finished, on whatever stream.
  /// Calls do not overlap. A driver whose `run` always waits needs no more.
  virtual llvm::Expected<double> runExclusive(llvm::ArrayRef<Command> commands,
                                              const LaunchOptions &options) {
    return run(commands, options);
  }
};

/// Each `list` gives an API's devices, GPUs first, or why there are none. Each
/// `open` takes a position in that list.
llvm::Expected<std::vector<DeviceInfo>> listLevelZeroDevices();
llvm::Expected<std::shared_ptr<Driver>> openLevelZeroDevice(unsigned index);
/// Sets `index` to the position of the caller's device in the list.
llvm::Expected<std::shared_ptr<Driver>>
adoptLevelZeroDevice(const LevelZeroHandles &handles, unsigned &index);
llvm::Expected<std::vector<DeviceInfo>> listVulkanDevices();
llvm::Expected<std::shared_ptr<Driver>> openVulkanDevice(unsigned index);
llvm::Expected<std::vector<DeviceInfo>> listCUDADevices();
llvm::Expected<std::shared_ptr<Driver>> openCUDADevice(unsigned index);

/// Tells whether `listLevelZeroDevices` may give a GPU, and loads no CPU
/// driver.
bool hasLevelZeroGPU();

/// Tells whether `listVulkanDevices` would give a GPU, and loads no lavapipe.
bool hasVulkanGPU();

} // namespace gpuatomic::detail

#endif // GPUATOMIC_LIB_RUNTIME_DRIVER_H
