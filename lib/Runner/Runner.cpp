//===- Runner.cpp - What upstream's host lowering calls -------------------===//
//
// Each call has finished when it returns, so a stream or an event has nothing
// to wait for. These functions cannot return an error: one ends the process.
//
//===----------------------------------------------------------------------===//

#include "Runner/Launch.h"
#include "Runtime/Arguments.h"
#include "Runtime/Discovery/Search.h"
#include "Support/Error.h"
#include "llvm/Support/Format.h"

#include <mutex>

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::runner;

[[noreturn]] static void fail(const Twine &message) {
  std::fflush(nullptr);
  errs() << "gpuatomic: error: " << message << '\n';
  // The program's destructors would call back into this library.
  std::_Exit(1);
}

static void check(StringRef place, Error error) {
  if (error)
    fail(place + ": " + toString(std::move(error)));
}

template <typename T>
static T check(StringRef place, Expected<T> value) {
  check(place, value.takeError());
  return std::move(*value);
}

namespace {
struct Function {
  Program *program;
  const Kernel *kernel;
};

struct Module {
  std::unique_ptr<Program> program;
  std::vector<Function> functions;
};

/// The one device and its memory, for one thread at a time.
class Access {
public:
  /// Without GPUATOMIC_DEVICE, the first caller's `api` chooses the device.
  explicit Access(StringRef api = "") : lock(mutex) {
    if (memory)
      return;
    std::string id =
        StringRef(gpuatomic::detail::getVariable("GPUATOMIC_DEVICE")).str();
    // They are never destroyed, for a driver may be gone by then.
    auto *device = new std::shared_ptr(
        check("cannot open the device", Device::open(id.empty() ? api : id)));
    memory = new Allocations(**device);
  }
  Allocations *operator->() const { return memory; }
  Allocations &operator*() const { return *memory; }

private:
  static inline std::mutex mutex;
  static inline Allocations *memory = nullptr;
  std::lock_guard<std::mutex> lock;
};

/// A memref's descriptor. The sizes follow it, then the strides.
struct Descriptor {
  char *allocated, *aligned;
  int64_t offset;
};
} // namespace

/// Stands for every stream and every event.
static char finished;

static gpuatomic::detail::Range getSpan(int64_t rank, const Descriptor *memref,
                                        int64_t elementBytes) {
  const auto *numbers = reinterpret_cast<const int64_t *>(memref + 1);
  Argument view;
  view.type = Scalar::I8;
  view.bits = reinterpret_cast<uintptr_t>(memref->aligned +
                                          memref->offset * elementBytes);
  view.sizes = {elementBytes};
  view.strides = {1};
  for (int64_t i = 0; i < rank; ++i) {
    view.sizes.push_back(numbers[i]);
    view.strides.push_back(numbers[rank + i] * elementBytes);
  }
  return gpuatomic::detail::getSpan(view).value_or(gpuatomic::detail::Range());
}

template <typename T>
static void fill(char *to, T value, size_t count) {
  check(
      "gpu.memset",
      Access()->fill(to, {reinterpret_cast<char *>(&value), sizeof(T)}, count));
}

extern "C" {

void *mgpuModuleLoadJIT(const char *, int) {
  fail("a gpu.binary holds no bundle; lower the program with "
       "gpuatomic-lower-program, or give each gpu.module a #gpuatomic.target");
}

void *mgpuModuleLoad(const char *data, size_t size) {
  if (!Bundle::hasMagic({data, size}))
    mgpuModuleLoadJIT(data, 0);
  Bundle bundle = check("gpu.binary", Bundle::parse({data, size}));
  Access access(getName(bundle.target.api));
  auto *module = new Module{
      check("gpu.binary", access->device.load(std::move(bundle))), {}};
  for (const Kernel &kernel : module->program->getBundle().kernels)
    module->functions.push_back({module->program.get(), &kernel});
  return module;
}

/// It is called as the process ends, when a driver may be gone.
void mgpuModuleUnload(void *) {}

void *mgpuModuleGetFunction(void *handle, const char *name) {
  auto *module = static_cast<Module *>(handle);
  const Bundle &bundle = module->program->getBundle();
  return &module->functions[check("gpu.launch_func", bundle.findKernel(name)) -
                            bundle.kernels.data()];
}

void mgpuLaunchKernel(void *handle, uint64_t gridX, uint64_t gridY,
                      uint64_t gridZ, uint64_t blockX, uint64_t blockY,
                      uint64_t blockZ, uint32_t sharedBytes, void *,
                      void **words, void **, size_t count) {
  static const bool isVerbose =
      gpuatomic::detail::isVariableOn("GPUATOMIC_VERBOSE");
  auto [program, kernel] = *static_cast<Function *>(handle);
  LaunchOptions options;
  options.grid = {gridX, gridY, gridZ};
  options.block = {blockX, blockY, blockZ};
  options.sharedBytes = sharedBytes;
  options.timed = isVerbose;
  // What the host has printed comes before what the kernel prints.
  std::fflush(stdout);
  Access access;
  LaunchResult result =
      check("gpu.launch_func",
            launch(*access, *program, *kernel, {words, count}, options));
  if (isVerbose)
    errs() << "gpuatomic: " << kernel->name << " on "
           << access->device.getInfo().id << ": variant " << result.variant
           << format(", %.4f ms\n", result.milliseconds);
}

void mgpuLaunchClusterKernel() {
  fail("gpu.launch_func: the runtime launches no clusters");
}

void mgpuSetDefaultDevice(int32_t index) {
  if (index != 0)
    fail("gpu.set_default_device: a program has one device, which "
         "GPUATOMIC_DEVICE names");
}

void *mgpuMemAlloc(uint64_t bytes, void *, uint8_t isShared) {
  return check("gpu.alloc", Access()->allocate(bytes, isShared));
}
void mgpuMemFree(void *pointer, void *) {
  check("gpu.dealloc", Access()->release(pointer));
}
void mgpuMemcpy(char *to, const char *from, size_t bytes, void *) {
  check("gpu.memcpy", Access()->copy(to, from, bytes));
}
void mgpuMemset16(char *to, uint16_t value, size_t count, void *) {
  fill(to, value, count);
}
void mgpuMemset32(char *to, uint32_t value, size_t count, void *) {
  fill(to, value, count);
}

void mgpuMemHostRegisterMemRef(int64_t rank, const Descriptor *memref,
                               int64_t elementBytes) {
  auto [begin, end] = getSpan(rank, memref, elementBytes);
  Access()->addHostRegion(reinterpret_cast<char *>(begin), end - begin);
}

void mgpuMemHostUnregisterMemRef(int64_t rank, const Descriptor *memref,
                                 int64_t elementBytes) {
  Access()->removeHostRegion(
      reinterpret_cast<char *>(getSpan(rank, memref, elementBytes).begin));
}

void *mgpuStreamCreate() { return &finished; }
void mgpuStreamDestroy(void *) {}
void mgpuStreamSynchronize(void *) {}
void mgpuStreamWaitEvent(void *, void *) {}
void *mgpuEventCreate() { return &finished; }
void mgpuEventDestroy(void *) {}
void mgpuEventRecord(void *, void *) {}
void mgpuEventSynchronize(void *) {}

} // extern "C"
