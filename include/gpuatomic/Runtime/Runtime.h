//===- Runtime.h - Devices, buffers and launches ----------------*- C++ -*-===//
//
// Runs bundles. Every class may be used from several threads at once. Buffers
// and programs keep their device open.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_RUNTIME_RUNTIME_H
#define GPUATOMIC_RUNTIME_RUNTIME_H

#include "gpuatomic/Bundle/Bundle.h"
#include "llvm/ADT/SmallVector.h"

#include <memory>

namespace gpuatomic {

/// Where an allocation lives.
enum class Placement : uint8_t { Device, Shared, Host };

/// Memory that kernels can address. It is aligned to at least 16 bytes, and
/// padded to a multiple of 4.
class Buffer {
public:
  virtual ~Buffer() = default;
  virtual uint64_t getAddress() const = 0;
  /// The size with the padding.
  virtual uint64_t getSize() const = 0;
  /// Both copies wait for earlier launches, and are complete on return.
  virtual llvm::Error write(uint64_t offset, const void *data,
                            uint64_t bytes) = 0;
  virtual llvm::Error read(uint64_t offset, void *data, uint64_t bytes) = 0;
};

/// A scalar, or a view of device memory, passed to a kernel.
struct Argument {
  static Argument scalar(Scalar type, uint64_t bits);
  /// A dense row-major view that starts `byteOffset` bytes into `buffer`.
  static Argument view(const Buffer &buffer, Scalar type,
                       llvm::ArrayRef<int64_t> sizes, uint64_t byteOffset = 0);
  /// Workgroup memory, for an OpenCL `local` pointer.
  static Argument local(uint64_t bytes);

  bool isBuffer = false;
  Scalar type = Scalar::I64;
  /// A scalar's bits, or the address of a view's first element.
  uint64_t bits = 0;
  llvm::SmallVector<int64_t, 4> sizes;
  /// In elements, one for each size.
  llvm::SmallVector<int64_t, 4> strides;
  /// The addresses that the kernel may touch, with the end left out.
  uint64_t allocationBegin = 0;
  uint64_t allocationEnd = 0;
  /// `bits` is a number of bytes of workgroup memory.
  bool isLocal = false;
};

struct LaunchOptions {
  std::array<uint64_t, 3> grid = {1, 1, 1};
  std::array<uint64_t, 3> block = {1, 1, 1};
  /// A CUDA stream. With one, an untimed launch returns once it is queued.
  std::optional<void *> stream;
  bool timed = false;
  /// The size of CUDA's and MLIR's dynamic shared memory.
  uint64_t sharedBytes = 0;
};

struct LaunchResult {
  /// The entry point of the variant that ran. It lives as long as the program,
  /// and is empty if there was nothing to run.
  llvm::StringRef variant;
  /// The device time of every step together, if the launch was timed.
  double milliseconds = 0;
};

/// A bundle that is loaded on a device.
class Program {
public:
  virtual ~Program() = default;
  virtual const Bundle &getBundle() const = 0;
  /// Checks the arguments, then runs the kernel's launch plan.
  virtual llvm::Expected<LaunchResult>
  launch(llvm::StringRef kernel, llvm::ArrayRef<Argument> arguments,
         const LaunchOptions &options) = 0;
};

struct DeviceInfo {
  /// Such as `level-zero:0`.
  std::string id;
  std::string name;
  bool isGPU = false;
};

/// A caller's Level Zero objects, which must outlive all that is made from
/// them.
struct LevelZeroHandles {
  void *context = nullptr;
  void *device = nullptr;
  /// A command queue that runs kernels, and the ordinal of its group.
  void *queue = nullptr;
  uint32_t queueGroup = 0;
  /// An immediate command list, in the place of a queue.
  void *immediateList = nullptr;
};

class Device {
public:
  /// Opens `level-zero`, `vulkan` or `cuda`, each with an optional `:N`. The
  /// empty id opens the first GPU, or else the CPU device.
  static llvm::Expected<std::shared_ptr<Device>> open(llvm::StringRef id);
  /// Works in a caller's context, whose memory can then be an argument. With a
  /// queue or a list, each launch and copy follows the work that is there.
  static llvm::Expected<std::shared_ptr<Device>>
  adopt(const LevelZeroHandles &handles);
  /// For each API that has no device, `absences` gets the reason.
  static std::vector<DeviceInfo>
  list(std::vector<std::string> *absences = nullptr);

  virtual ~Device() = default;
  virtual const DeviceInfo &getInfo() const = 0;
  virtual const Target &getTarget() const = 0;

  /// Refuses a placement on which the device has no atomics.
  virtual llvm::Expected<std::unique_ptr<Buffer>>
  allocate(uint64_t bytes, Placement placement = Placement::Device) = 0;
  /// Refuses a bundle that needs what the device lacks.
  virtual llvm::Expected<std::unique_ptr<Program>> load(Bundle bundle) = 0;
};

} // namespace gpuatomic

#endif // GPUATOMIC_RUNTIME_RUNTIME_H
