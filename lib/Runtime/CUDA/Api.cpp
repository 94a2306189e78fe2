//===- Api.cpp - The part of CUDA's driver API in use ---------------------===//

#include "Runtime/CUDA/Api.h"

#include "Runtime/Discovery/SharedLibrary.h"
#include "Support/Error.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::detail;
using namespace gpuatomic::detail::cuda;

Error Functions::check(Result result, const Twine &action) const {
  if (result == 0)
    return Error::success();
  const char *name = nullptr, *description = nullptr;
  if (cuGetErrorName(result, &name) != 0 ||
      cuGetErrorString(result, &description) != 0)
    return makeError("cannot " + action + ": CUDA error " + Twine(result));
  return makeError("cannot " + action + ": " + description + " (" + name + ")");
}

static Error bindAll(const SharedLibrary &library, Functions &api) {
  const char *missing = nullptr;
  auto bind = [&](const char *name, auto &function) {
    if (!library.bind(name, function))
      missing = name;
  };
  // A name that has a `_v2` keeps an older ABI without it, often 32-bit.
  bind("cuInit", api.cuInit);
  bind("cuGetErrorName", api.cuGetErrorName);
  bind("cuGetErrorString", api.cuGetErrorString);
  bind("cuDeviceGetCount", api.cuDeviceGetCount);
  bind("cuDeviceGet", api.cuDeviceGet);
  bind("cuDeviceGetName", api.cuDeviceGetName);
  bind("cuDeviceGetAttribute", api.cuDeviceGetAttribute);
  bind("cuDeviceTotalMem_v2", api.cuDeviceTotalMem);
  bind("cuDevicePrimaryCtxRetain", api.cuDevicePrimaryCtxRetain);
  bind("cuDevicePrimaryCtxRelease_v2", api.cuDevicePrimaryCtxRelease);
  bind("cuCtxPushCurrent_v2", api.cuCtxPushCurrent);
  bind("cuCtxPopCurrent_v2", api.cuCtxPopCurrent);
  bind("cuCtxSynchronize", api.cuCtxSynchronize);
  bind("cuMemAlloc_v2", api.cuMemAlloc);
  bind("cuMemAllocManaged", api.cuMemAllocManaged);
  bind("cuMemHostAlloc", api.cuMemHostAlloc);
  bind("cuMemHostGetDevicePointer_v2", api.cuMemHostGetDevicePointer);
  bind("cuMemFree_v2", api.cuMemFree);
  bind("cuMemFreeHost", api.cuMemFreeHost);
  bind("cuMemcpy", api.cuMemcpy);
  bind("cuMemsetD32Async", api.cuMemsetD32Async);
  bind("cuModuleLoadDataEx", api.cuModuleLoadDataEx);
  bind("cuModuleUnload", api.cuModuleUnload);
  bind("cuModuleGetFunction", api.cuModuleGetFunction);
  bind("cuFuncGetAttribute", api.cuFuncGetAttribute);
  bind("cuFuncSetAttribute", api.cuFuncSetAttribute);
  bind("cuLaunchKernel", api.cuLaunchKernel);
  bind("cuStreamIsCapturing", api.cuStreamIsCapturing);
  bind("cuStreamSynchronize", api.cuStreamSynchronize);
  bind("cuStreamWaitEvent", api.cuStreamWaitEvent);
  bind("cuEventCreate", api.cuEventCreate);
  bind("cuEventDestroy_v2", api.cuEventDestroy);
  bind("cuEventRecord", api.cuEventRecord);
  bind("cuEventSynchronize", api.cuEventSynchronize);
  bind("cuEventElapsedTime", api.cuEventElapsedTime);
  if (missing)
    return makeError(Twine("the NVIDIA driver is too old: it lacks ") +
                     missing);
  return Error::success();
}

static Error initialize(Functions &api) {
  Expected<SharedLibrary> library = SharedLibrary::open("libcuda.so.1");
  if (!library)
    return addContext("the NVIDIA driver is missing", library.takeError());
  if (Error error = bindAll(*library, api))
    return error;
  return api.check(api.cuInit(0), "initialise CUDA");
}

Expected<const Functions &> cuda::loadFunctions() {
  static Functions api;
  static const std::string failure = toString(initialize(api));
  if (!failure.empty())
    return makeError(failure);
  return api;
}
