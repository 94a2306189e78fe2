//===- Runtime.h - Devices, buffers and launches ------------------*- C -*-===//

#ifndef GPUATOMIC_C_RUNTIME_H
#define GPUATOMIC_C_RUNTIME_H

#include "gpuatomic-c/Bundle.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct GPUAtomicDeviceInfo {
  /// Such as `level-zero:0`.
  const char *id;
  const char *name;
  bool isGPU;
} GPUAtomicDeviceInfo;

/// The devices of this machine. The array lives as long as the process.
const GPUAtomicDeviceInfo *gpuatomicGetDevices(size_t *count);

typedef struct GPUAtomicDevice GPUAtomicDevice;

/// Opens `level-zero`, `vulkan` or `cuda`, each with an optional `:N`. The
/// empty id opens the first GPU, or else the CPU device.
GPUAtomicError *gpuatomicDeviceOpen(const char *id, GPUAtomicDevice **device);

/// A caller's Level Zero objects, which must outlive all that is made from
/// them.
typedef struct GPUAtomicLevelZeroHandles {
  void *context;
  void *device;
  /// A command queue that runs kernels, and the ordinal of its group, or NULL.
  void *queue;
  uint32_t queueGroup;
  /// An immediate command list in the place of a queue, or NULL.
  void *immediateList;
} GPUAtomicLevelZeroHandles;

/// Works in a caller's context, whose memory can then be an argument. With a
/// queue or a list, each launch and copy follows the work that is there.
GPUAtomicError *
gpuatomicDeviceAdoptLevelZero(const GPUAtomicLevelZeroHandles *handles,
                              GPUAtomicDevice **device);

const GPUAtomicDeviceInfo *
gpuatomicDeviceGetInfo(const GPUAtomicDevice *device);
/// The device's target as JSON, to compile for.
const char *gpuatomicDeviceGetTarget(const GPUAtomicDevice *device);
void gpuatomicDeviceDestroy(GPUAtomicDevice *device);

/// Memory that kernels can address. It is aligned to 16 bytes, padded to a
/// multiple of 4, and starts with unspecified contents.
typedef struct GPUAtomicBuffer GPUAtomicBuffer;

/// Where a buffer lives. On CUDA the host may use shared and host memory
/// directly, at its address.
enum { GPUAtomicOnDevice, GPUAtomicShared, GPUAtomicOnHost };

GPUAtomicError *gpuatomicBufferAllocate(GPUAtomicDevice *device, uint64_t size,
                                        int32_t placement,
                                        GPUAtomicBuffer **buffer);
uint64_t gpuatomicBufferGetAddress(const GPUAtomicBuffer *buffer);
/// The size with the padding.
uint64_t gpuatomicBufferGetSize(const GPUAtomicBuffer *buffer);
/// Both copies wait for earlier launches, and are complete on return.
GPUAtomicError *gpuatomicBufferWrite(GPUAtomicBuffer *buffer, uint64_t offset,
                                     const void *data, uint64_t size);
GPUAtomicError *gpuatomicBufferRead(GPUAtomicBuffer *buffer, uint64_t offset,
                                    void *data, uint64_t size);
void gpuatomicBufferDestroy(GPUAtomicBuffer *buffer);

/// A scalar, or a view of a buffer or of other memory in the device's context.
typedef struct GPUAtomicArgument {
  bool isView;
  GPUAtomicType type;
  /// A scalar's bits, or the address of a view's first element.
  uint64_t bits;
  size_t rank;
  const int64_t *sizes;
  /// In elements. NULL for a dense row-major view.
  const int64_t *strides;
  /// The addresses that the kernel may touch, with the end left out. A launch
  /// is refused if the view, or a 32-bit word that a narrow atomic on it needs,
  /// lies outside them.
  uint64_t allocationBegin;
  uint64_t allocationEnd;
} GPUAtomicArgument;

GPUAtomicArgument gpuatomicMakeScalar(GPUAtomicType type, uint64_t bits);
/// Workgroup memory, for a parameter of the kind GPUAtomicLocal.
GPUAtomicArgument gpuatomicMakeLocal(uint64_t bytes);
/// A dense row-major view from the start of a buffer. It points at `sizes`.
GPUAtomicArgument gpuatomicMakeView(const GPUAtomicBuffer *buffer,
                                    GPUAtomicType type, size_t rank,
                                    const int64_t *sizes);

typedef struct GPUAtomicLaunchOptions {
  /// Counts workgroups.
  uint64_t grid[3];
  uint64_t block[3];
  /// A CUDA stream, if `hasStream`. NULL is then the default stream. With one,
  /// a launch that is not timed returns as soon as it is queued.
  void *stream;
  bool hasStream;
  bool timed;
} GPUAtomicLaunchOptions;

typedef struct GPUAtomicLaunchResult {
  /// The entry point that ran, or empty for an empty grid. It lives as long as
  /// the program.
  const char *variant;
  /// The time on the device, if the launch was timed.
  double milliseconds;
} GPUAtomicLaunchResult;

/// A bundle that is loaded on a device.
typedef struct GPUAtomicProgram GPUAtomicProgram;

/// Refuses a bundle that needs what the device lacks.
GPUAtomicError *gpuatomicProgramLoad(GPUAtomicDevice *device,
                                     const GPUAtomicBundle *bundle,
                                     GPUAtomicProgram **program);
/// Checks the arguments and runs a kernel. An empty name stands for the only
/// kernel. `result` may be NULL.
GPUAtomicError *gpuatomicProgramLaunch(GPUAtomicProgram *program,
                                       const char *kernel,
                                       const GPUAtomicArgument *arguments,
                                       size_t count,
                                       const GPUAtomicLaunchOptions *options,
                                       GPUAtomicLaunchResult *result);
/// The same, with a size for CUDA's and MLIR's dynamic shared memory.
GPUAtomicError *gpuatomicProgramLaunchWithSharedBytes(
    GPUAtomicProgram *program, const char *kernel,
    const GPUAtomicArgument *arguments, size_t count,
    const GPUAtomicLaunchOptions *options, uint64_t sharedBytes,
    GPUAtomicLaunchResult *result);
void gpuatomicProgramDestroy(GPUAtomicProgram *program);

#ifdef __cplusplus
}
#endif

#endif // GPUATOMIC_C_RUNTIME_H
