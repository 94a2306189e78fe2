//===- Plan.h - Steps for a host that launches by itself ----------*- C -*-===//

#ifndef GPUATOMIC_C_PLAN_H
#define GPUATOMIC_C_PLAN_H

#include "gpuatomic-c/Runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The PTX or SPIR-V that holds every entry point. It lives as long as the
/// bundle, and a zero byte follows it.
const void *gpuatomicBundleGetCode(const GPUAtomicBundle *bundle, size_t *size);

/// The launch that the kernel was written for, and the caller's device.
typedef struct GPUAtomicPlanOptions {
  /// Counts workgroups.
  uint64_t grid[3];
  uint64_t block[3];
  /// The size of CUDA's and MLIR's dynamic shared memory.
  uint64_t sharedBytes;
  /// The device's multiprocessors, Xe cores or CPU threads.
  uint64_t units;
  /// The most workgroup memory that a step may ask for at its launch.
  uint32_t workgroupMemoryLimit;
  /// The bytes of scratch to stay within, apart from some padding.
  uint64_t scratchLimit;
} GPUAtomicPlanOptions;

/// One launch of a kernel's plan. No function here opens a device.
typedef struct GPUAtomicPlan GPUAtomicPlan;

/// Checks the arguments and the plan's requirements as a launch does. An empty
/// name stands for the only kernel.
GPUAtomicError *
gpuatomicPlanCreate(const GPUAtomicBundle *bundle, const char *kernel,
                    const GPUAtomicArgument *arguments, size_t count,
                    const GPUAtomicPlanOptions *options, GPUAtomicPlan **plan);
/// The device memory to provide, which may be none.
uint64_t gpuatomicPlanGetScratchBytes(const GPUAtomicPlan *plan);
/// Unless an assertion fails, the steps leave the scratch zero past so many
/// bytes. A host that keeps the scratch need not set that part to zero again.
uint64_t gpuatomicPlanGetDirtyBytes(const GPUAtomicPlan *plan);

typedef struct GPUAtomicStepArgument {
  /// The entry point takes the low `bytes` bytes of this.
  uint64_t value;
  uint32_t bytes;
  /// It is a pointer to new workgroup memory of `value` bytes.
  bool isLocal;
} GPUAtomicStepArgument;

typedef struct GPUAtomicStep {
  /// NULL for a step that sets all of the scratch to zero.
  const char *entry;
  uint32_t grid[3];
  uint32_t block[3];
  uint64_t sharedBytes;
  size_t argumentCount;
  const GPUAtomicStepArgument *arguments;
} GPUAtomicStep;

/// The steps to run in order, each seeing the writes of those before it.
/// `scratch` is a device address that is aligned to 16 bytes. The array lives
/// until the next such call for this plan, and no two may overlap.
GPUAtomicError *gpuatomicPlanGetSteps(GPUAtomicPlan *plan, uint64_t scratch,
                                      const GPUAtomicStep **steps,
                                      size_t *count);
/// If there is scratch, takes its first four bytes after the last step, and
/// gives the error of an assertion that failed.
GPUAtomicError *gpuatomicPlanCheck(const GPUAtomicPlan *plan, uint32_t word);
void gpuatomicPlanDestroy(GPUAtomicPlan *plan);

#ifdef __cplusplus
}
#endif

#endif // GPUATOMIC_C_PLAN_H
