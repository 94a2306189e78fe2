//===- Context.cpp - A device's primary context ---------------------------===//

#include "Runtime/CUDA/Context.h"

using namespace llvm;
using namespace gpuatomic::detail::cuda;

Expected<std::shared_ptr<Context>> Context::retain(const Functions &api,
                                                   DeviceHandle device) {
  ContextHandle handle = nullptr;
  if (Error error = api.check(api.cuDevicePrimaryCtxRetain(&handle, device),
                              "create a CUDA context"))
    return error;
  return std::make_shared<Context>(api, device, handle);
}

Error Context::enter(function_ref<Error()> body) const {
  if (Error error =
          api.check(api.cuCtxPushCurrent(handle), "enter the CUDA context"))
    return error;
  Error error = body();
  ContextHandle popped = nullptr;
  api.cuCtxPopCurrent(&popped);
  return error;
}

void Context::releaseWhenIdle(function_ref<void()> release) const {
  consumeError(enter([&] {
    Error error = synchronize();
    release();
    return error;
  }));
}
