//===- Api.h - The part of CUDA's driver API in use -------------*- C++ -*-===//
//
// Declared here so that the project builds without the CUDA toolkit.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_LIB_RUNTIME_CUDA_API_H
#define GPUATOMIC_LIB_RUNTIME_CUDA_API_H

#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"

#include <cstdint>

namespace gpuatomic::detail::cuda {

/// 0 is success.
using Result = int;
using DeviceHandle = int;
using Address = unsigned long long;
using ContextHandle = struct OpaqueContext *;
using ModuleHandle = struct OpaqueModule *;
using FunctionHandle = struct OpaqueFunction *;
using StreamHandle = struct OpaqueStream *;
using EventHandle = struct OpaqueEvent *;

enum class DeviceAttribute : int {
  MaxBlockX = 2, // Y and Z follow.
  MaxGridX = 5,  // Y and Z follow.
  Multiprocessors = 16,
  CanMapHostMemory = 19,
  ComputeCapabilityMajor = 75,
  ComputeCapabilityMinor = 76,
  ManagedMemory = 83,
  OptInSharedBytes = 97,
};
enum class FunctionAttribute : int {
  MaxThreadsPerBlock = 0,
  StaticSharedBytes = 1,
  MaxDynamicSharedBytes = 8
};
enum class JitOption : int { ErrorLogBuffer = 5, ErrorLogBufferBytes = 6 };
enum class EventFlags : unsigned { Default = 0, DisableTiming = 2 };
enum class CaptureStatus : int { None = 0 };
enum class AttachFlags : unsigned { Global = 1 };
enum class HostFlags : unsigned { PortableAndMapped = 1 | 2 };

/// The members have the names of the library's functions.
struct Functions {
  Result (*cuInit)(unsigned);
  Result (*cuGetErrorName)(Result, const char **);
  Result (*cuGetErrorString)(Result, const char **);
  Result (*cuDeviceGetCount)(int *);
  Result (*cuDeviceGet)(DeviceHandle *, int);
  Result (*cuDeviceGetName)(char *, int, DeviceHandle);
  Result (*cuDeviceGetAttribute)(int *, DeviceAttribute, DeviceHandle);
  Result (*cuDeviceTotalMem)(size_t *, DeviceHandle);
  Result (*cuDevicePrimaryCtxRetain)(ContextHandle *, DeviceHandle);
  Result (*cuDevicePrimaryCtxRelease)(DeviceHandle);
  Result (*cuCtxPushCurrent)(ContextHandle);
  Result (*cuCtxPopCurrent)(ContextHandle *);
  Result (*cuCtxSynchronize)();
  Result (*cuMemAlloc)(Address *, size_t);
  Result (*cuMemAllocManaged)(Address *, size_t, AttachFlags);
  Result (*cuMemHostAlloc)(void **, size_t, HostFlags);
  Result (*cuMemHostGetDevicePointer)(Address *, void *, unsigned);
  Result (*cuMemFree)(Address);
  Result (*cuMemFreeHost)(void *);
  Result (*cuMemcpy)(Address to, Address from, size_t);
  Result (*cuMemsetD32Async)(Address, unsigned, size_t words, StreamHandle);
  Result (*cuModuleLoadDataEx)(ModuleHandle *, const void *, unsigned,
                               JitOption *, void **);
  Result (*cuModuleUnload)(ModuleHandle);
  Result (*cuModuleGetFunction)(FunctionHandle *, ModuleHandle, const char *);
  Result (*cuFuncGetAttribute)(int *, FunctionAttribute, FunctionHandle);
  Result (*cuFuncSetAttribute)(FunctionHandle, FunctionAttribute, int);
  Result (*cuLaunchKernel)(FunctionHandle, unsigned gridX, unsigned gridY,
                           unsigned gridZ, unsigned blockX, unsigned blockY,
                           unsigned blockZ, unsigned sharedBytes, StreamHandle,
                           void **arguments, void **extra);
  Result (*cuStreamIsCapturing)(StreamHandle, CaptureStatus *);
  Result (*cuStreamSynchronize)(StreamHandle);
  Result (*cuStreamWaitEvent)(StreamHandle, EventHandle, unsigned);
  Result (*cuEventCreate)(EventHandle *, EventFlags);
  Result (*cuEventDestroy)(EventHandle);
  Result (*cuEventRecord)(EventHandle, StreamHandle);
  Result (*cuEventSynchronize)(EventHandle);
  Result (*cuEventElapsedTime)(float *, EventHandle, EventHandle);

  /// Turns a failure into an error that starts `cannot ACTION`.
  llvm::Error check(Result result, const llvm::Twine &action) const;
};

/// Opens and initialises the library, once for the process.
llvm::Expected<const Functions &> loadFunctions();

} // namespace gpuatomic::detail::cuda

#endif // GPUATOMIC_LIB_RUNTIME_CUDA_API_H
