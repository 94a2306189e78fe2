//===- Context.h - A device's primary context -------------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_RUNTIME_CUDA_CONTEXT_H
#define GPUATOMIC_LIB_RUNTIME_CUDA_CONTEXT_H

#include "Runtime/CUDA/Api.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <memory>

namespace gpuatomic::detail::cuda {

/// The context that CUDA's runtime API uses too, so that memory and streams
/// from libraries such as PyTorch are valid in it.
class Context {
public:
  static llvm::Expected<std::shared_ptr<Context>> retain(const Functions &api,
                                                         DeviceHandle device);
  Context(const Functions &api, DeviceHandle device, ContextHandle handle)
      : api(api), device(device), handle(handle) {}
  Context(const Context &) = delete;
  Context &operator=(const Context &) = delete;
  ~Context() { api.cuDevicePrimaryCtxRelease(device); }

  /// Runs `body` with this context current, then restores the thread's own.
  llvm::Error enter(llvm::function_ref<llvm::Error()> body) const;
  /// Waits for every stream, then runs `release`. It is for destructors, which
  /// can report nothing.
  void releaseWhenIdle(llvm::function_ref<void()> release) const;
  /// Waits for every stream. The context must be current.
  llvm::Error synchronize() const {
    return api.check(api.cuCtxSynchronize(), "finish the device's work");
  }

  const Functions &api;

private:
  DeviceHandle device;
  ContextHandle handle;
};

} // namespace gpuatomic::detail::cuda

#endif // GPUATOMIC_LIB_RUNTIME_CUDA_CONTEXT_H
