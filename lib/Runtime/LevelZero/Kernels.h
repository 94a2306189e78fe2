//===- Kernels.h - A bundle's entry points, built on demand -----*- C++ -*-===//

#ifndef GPUATOMIC_LIB_RUNTIME_LEVELZERO_KERNELS_H
#define GPUATOMIC_LIB_RUNTIME_LEVELZERO_KERNELS_H

#include "Runtime/LevelZero/Api.h"
#include "Runtime/Modules/SPIRVModule.h"
#include "gpuatomic/Bundle/Bundle.h"
#include "llvm/ADT/StringMap.h"

#include <mutex>

namespace gpuatomic::detail::ze {

/// Turns SPIR-V into modules for one device.
struct Builder {
  llvm::Error build(llvm::StringRef code,
                    Owned<ze_module_handle_t> &module) const;

  const Api &api;
  ze_context_handle_t context;
  ze_device_handle_t device;
  const char *flags;
};

/// A driver compiles every entry point of a module, which takes seconds, while
/// most programs launch few of them. So each gets a module of its own when it
/// is first asked for, unless the bundle is better built whole.
class Kernels {
public:
  explicit Kernels(Builder builder) : builder(builder) {}
  llvm::Error open(const Bundle &bundle);

  /// Thread-safe, and tries again after a failure. A kernel object holds its
  /// arguments, so only the thread that has the queue may use the result.
  llvm::Expected<ze_kernel_handle_t> get(const std::string &name);

private:
  struct Entry {
    explicit Entry(const Api &api)
        : module(nullptr, api.zeModuleDestroy),
          kernel(nullptr, api.zeKernelDestroy) {}

    /// Held during the build, which thus delays no other entry point.
    std::mutex mutex;
    Owned<ze_module_handle_t> module;
    Owned<ze_kernel_handle_t> kernel;
  };

  llvm::Error create(const std::string &name, Entry &entry) const;

  Builder builder;
  std::string code;
  SPIRVModule spirv;
  /// Null if each entry has its own module.
  Owned<ze_module_handle_t> whole{nullptr, builder.api.zeModuleDestroy};
  std::mutex entriesMutex;
  llvm::StringMap<Entry> entries;
};

} // namespace gpuatomic::detail::ze

#endif // GPUATOMIC_LIB_RUNTIME_LEVELZERO_KERNELS_H
