//===- Memory.cpp - Contexts and allocations of the CPU driver ------------===//

#include "Objects.h"

#include <cstdlib>
#include <cstring>

using namespace gpuatomic::cpu;

ze_result_t zeContextCreate(ze_driver_handle_t, const ze_context_desc_t *,
                            ze_context_handle_t *phContext) {
  const OpenCL &cl = Driver::get().cl;
  cl_int status = CL_SUCCESS;
  cl_context context =
      cl->clCreateContext(nullptr, 1, &cl.device, nullptr, nullptr, &status);
  if (status == CL_SUCCESS) {
    *phContext = new _ze_context_handle_t;
    (*phContext)->context.reset(context, cl->clReleaseContext);
  }
  return toResult(status);
}

ze_result_t zeContextDestroy(ze_context_handle_t hContext) {
  return destroy(hContext);
}

bool _ze_context_handle_t::holds(const void *address) {
  std::lock_guard lock(mutex);
  auto value = reinterpret_cast<uintptr_t>(address);
  auto after = allocations.upper_bound(value);
  if (after == allocations.begin())
    return false;
  auto [begin, size] = *std::prev(after);
  return value - begin <= size;
}

static ze_result_t allocate(ze_context_handle_t context, size_t size,
                            size_t alignment, void **out) {
  Driver &driver = Driver::get();
  if (size == 0 || size > driver.report.device.maxMemAllocSize)
    return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
  if (driver.settings.injectsFailure("allocate") ||
      posix_memalign(out, std::max<size_t>(alignment, 128), size) != 0)
    return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
  // A GPU's memory does not start as zeros, and no program should come to rely
  // on that here. The start is enough to show it, and leaves the rest unmapped.
  std::memset(*out, 0xa5, std::min<size_t>(size, 1 << 20));

  std::lock_guard lock(context->mutex);
  context->allocations[reinterpret_cast<uintptr_t>(*out)] = size;
  ++driver.liveObjects;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeMemAllocDevice(ze_context_handle_t hContext,
                             const ze_device_mem_alloc_desc_t *, size_t size,
                             size_t alignment, ze_device_handle_t,
                             void **pptr) {
  return allocate(hContext, size, alignment, pptr);
}

ze_result_t zeMemAllocShared(ze_context_handle_t hContext,
                             const ze_device_mem_alloc_desc_t *,
                             const ze_host_mem_alloc_desc_t *, size_t size,
                             size_t alignment, ze_device_handle_t,
                             void **pptr) {
  return allocate(hContext, size, alignment, pptr);
}

ze_result_t zeMemAllocHost(ze_context_handle_t hContext,
                           const ze_host_mem_alloc_desc_t *, size_t size,
                           size_t alignment, void **pptr) {
  return allocate(hContext, size, alignment, pptr);
}

ze_result_t zeMemFree(ze_context_handle_t hContext, void *ptr) {
  std::lock_guard lock(hContext->mutex);
  if (!hContext->allocations.erase(reinterpret_cast<uintptr_t>(ptr)))
    return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  std::free(ptr);
  --Driver::get().liveObjects;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeContextMakeMemoryResident(ze_context_handle_t hContext,
                                        ze_device_handle_t, void *ptr, size_t) {
  return hContext->holds(ptr) ? ZE_RESULT_SUCCESS
                              : ZE_RESULT_ERROR_INVALID_ARGUMENT;
}
