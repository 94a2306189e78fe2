//===- Commands.cpp - Command lists, queues and events --------------------===//
//
// A queue runs its lists on the thread that submits them. An immediate list
// holds its commands back until a barrier signals an event.
//
//===----------------------------------------------------------------------===//

#include "Objects.h"
#include "llvm/Support/MathExtras.h"

#include <chrono>
#include <cstring>
#include <thread>

using namespace llvm;
using namespace gpuatomic::cpu;
using Clock = std::chrono::steady_clock;

ze_result_t zeCommandListCreate(ze_context_handle_t, ze_device_handle_t,
                                const ze_command_list_desc_t *,
                                ze_command_list_handle_t *phCommandList) {
  *phCommandList = new _ze_command_list_handle_t;
  return ZE_RESULT_SUCCESS;
}

ze_result_t
zeCommandListCreateImmediate(ze_context_handle_t hContext,
                             ze_device_handle_t hDevice,
                             const ze_command_queue_desc_t *altdesc,
                             ze_command_list_handle_t *phCommandList) {
  ze_command_queue_handle_t queue = nullptr;
  if (ze_result_t result =
          zeCommandQueueCreate(hContext, hDevice, altdesc, &queue))
    return result;
  *phCommandList = new _ze_command_list_handle_t;
  (*phCommandList)->queue.reset(queue);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListDestroy(ze_command_list_handle_t hCommandList) {
  return destroy(hCommandList);
}

ze_result_t zeCommandListClose(ze_command_list_handle_t hCommandList) {
  hCommandList->isClosed = true;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListReset(ze_command_list_handle_t hCommandList) {
  hCommandList->commands.clear();
  hCommandList->isClosed = false;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t run(cl_command_queue queue, ArrayRef<Command> commands);

static ze_result_t append(ze_command_list_handle_t list, Command command,
                          ze_event_handle_t signal, uint32_t waitCount) {
  if (list->isClosed)
    return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  // With no thread of its own, the queue could wait for ever.
  if (waitCount != 0)
    return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
  command.signal = signal;
  bool flushes = list->queue && signal && !command.enqueue;
  list->commands.push_back(std::move(command));
  if (flushes)
    return run(list->queue->queue.get(), std::exchange(list->commands, {}));
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListAppendBarrier(ze_command_list_handle_t hCommandList,
                                       ze_event_handle_t hSignalEvent,
                                       uint32_t numWaitEvents,
                                       ze_event_handle_t *) {
  return append(hCommandList, {}, hSignalEvent, numWaitEvents);
}

ze_result_t zeCommandListAppendMemoryCopy(ze_command_list_handle_t hCommandList,
                                          void *dstptr, const void *srcptr,
                                          size_t size,
                                          ze_event_handle_t hSignalEvent,
                                          uint32_t numWaitEvents,
                                          ze_event_handle_t *) {
  auto enqueue = [=](cl_command_queue, cl_event *) {
    std::memcpy(dstptr, srcptr, size);
    return CL_SUCCESS;
  };
  return append(hCommandList, {enqueue}, hSignalEvent, numWaitEvents);
}

ze_result_t zeCommandListAppendMemoryFill(ze_command_list_handle_t hCommandList,
                                          void *ptr, const void *pattern,
                                          size_t patternSize, size_t size,
                                          ze_event_handle_t hSignalEvent,
                                          uint32_t numWaitEvents,
                                          ze_event_handle_t *) {
  if (patternSize == 0 || size % patternSize != 0)
    return ZE_RESULT_ERROR_INVALID_SIZE;
  std::string bytes(static_cast<const char *>(pattern), patternSize);
  // PoCL's own fill crashes on memory that it did not allocate.
  auto enqueue = [=](cl_command_queue, cl_event *) {
    if (all_equal(bytes))
      std::memset(ptr, bytes.front(), size);
    else
      for (size_t offset = 0; offset < size; offset += bytes.size())
        copy(bytes, static_cast<char *>(ptr) + offset);
    return CL_SUCCESS;
  };
  return append(hCommandList, {enqueue}, hSignalEvent, numWaitEvents);
}

ze_result_t zeCommandListAppendLaunchKernel(
    ze_command_list_handle_t hCommandList, ze_kernel_handle_t hKernel,
    const ze_group_count_t *pLaunchFuncArgs, ze_event_handle_t hSignalEvent,
    uint32_t numWaitEvents, ze_event_handle_t *) {
  std::optional<Command> launch = hKernel->makeLaunch(*pLaunchFuncArgs);
  if (!launch)
    return ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX;
  return append(hCommandList, std::move(*launch), hSignalEvent, numWaitEvents);
}

ze_result_t zeCommandQueueCreate(ze_context_handle_t hContext,
                                 ze_device_handle_t,
                                 const ze_command_queue_desc_t *,
                                 ze_command_queue_handle_t *phCommandQueue) {
  const OpenCL &cl = Driver::get().cl;
  const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES,
                                            CL_QUEUE_PROFILING_ENABLE, 0};
  cl_int status = CL_SUCCESS;
  cl_command_queue queue = cl->clCreateCommandQueueWithProperties(
      hContext->context.get(), cl.device, properties, &status);
  if (status == CL_SUCCESS) {
    *phCommandQueue = new _ze_command_queue_handle_t;
    (*phCommandQueue)->queue.reset(queue, cl->clReleaseCommandQueue);
  }
  return toResult(status);
}

ze_result_t zeCommandQueueDestroy(ze_command_queue_handle_t hCommandQueue) {
  return destroy(hCommandQueue);
}

/// A moment on the clock that the device reports.
static uint64_t toTicks(Clock::time_point time) {
  // The clock starts one tick before it wraps, so that the first measurement
  // already shows whether its reader copes with that.
  static const Clock::time_point origin = time;
  const ze_device_properties_t &device = Driver::get().report.device;
  double ticks = std::chrono::duration<double>(time - origin).count() *
                 static_cast<double>(device.timerResolution);
  return (static_cast<int64_t>(ticks) - 1) &
         maskTrailingOnes<uint64_t>(device.kernelTimestampValidBits);
}

/// How long a finished kernel ran, without the time to compile it.
static std::chrono::nanoseconds getDuration(const OpenCL &cl, cl_event event) {
  auto read = [&](cl_profiling_info which) {
    cl_ulong time = 0;
    cl->clGetEventProfilingInfo(event, which, sizeof(time), &time, nullptr);
    return time;
  };
  return std::chrono::nanoseconds(read(CL_PROFILING_COMMAND_END) -
                                  read(CL_PROFILING_COMMAND_START));
}

static ze_result_t run(cl_command_queue queue, const Command &command) {
  Driver &driver = Driver::get();
  if (command.isLaunch && driver.settings.injectsFailure("launch"))
    return ZE_RESULT_ERROR_DEVICE_LOST;
  Clock::time_point start = Clock::now();
  cl_event event = nullptr;
  cl_int status = command.enqueue ? command.enqueue(queue, &event) : CL_SUCCESS;
  if (event)
    status = driver.cl->clWaitForEvents(1, &event);
  Clock::time_point end = Clock::now();
  if (event) {
    start = end - getDuration(driver.cl, event);
    driver.cl->clReleaseEvent(event);
  }
  if (status == CL_SUCCESS && command.signal) {
    command.signal->time = {toTicks(start), toTicks(end)};
    command.signal->isSignalled = true;
  }
  return toResult(status);
}

/// Commands with no barrier between them may run in any order. Here they run
/// last to first, so that a missing barrier shows as it might on a GPU.
static ze_result_t run(cl_command_queue queue, ArrayRef<Command> commands) {
  while (!commands.empty()) {
    ArrayRef<Command> batch = commands.take_while(
        [](const Command &command) { return command.enqueue != nullptr; });
    if (batch.empty())
      batch = commands.take_front();
    for (const Command &command : reverse(batch))
      if (ze_result_t result = run(queue, command))
        return result;
    commands = commands.drop_front(batch.size());
  }
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandQueueExecuteCommandLists(
    ze_command_queue_handle_t hCommandQueue, uint32_t numCommandLists,
    ze_command_list_handle_t *phCommandLists, ze_fence_handle_t) {
  for (ze_command_list_handle_t list :
       ArrayRef(phCommandLists, numCommandLists)) {
    if (!list->isClosed)
      return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    if (hCommandQueue->status == ZE_RESULT_SUCCESS)
      hCommandQueue->status = run(hCommandQueue->queue.get(), list->commands);
  }
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandQueueSynchronize(ze_command_queue_handle_t hCommandQueue,
                                      uint64_t) {
  return std::exchange(hCommandQueue->status, ZE_RESULT_SUCCESS);
}

ze_result_t zeEventPoolCreate(ze_context_handle_t, const ze_event_pool_desc_t *,
                              uint32_t, ze_device_handle_t *,
                              ze_event_pool_handle_t *phEventPool) {
  *phEventPool = new _ze_event_pool_handle_t;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventPoolDestroy(ze_event_pool_handle_t hEventPool) {
  return destroy(hEventPool);
}

ze_result_t zeEventCreate(ze_event_pool_handle_t, const ze_event_desc_t *,
                          ze_event_handle_t *phEvent) {
  *phEvent = new _ze_event_handle_t;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventDestroy(ze_event_handle_t hEvent) { return destroy(hEvent); }

ze_result_t zeEventHostReset(ze_event_handle_t hEvent) {
  hEvent->isSignalled = false;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventHostSynchronize(ze_event_handle_t hEvent, uint64_t timeout) {
  Clock::time_point start = Clock::now();
  while (!hEvent->isSignalled) {
    std::chrono::nanoseconds waited = Clock::now() - start;
    if (static_cast<uint64_t>(waited.count()) >= timeout)
      return ZE_RESULT_NOT_READY;
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventQueryKernelTimestamp(ze_event_handle_t hEvent,
                                        ze_kernel_timestamp_result_t *dstptr) {
  if (!hEvent->isSignalled)
    return ZE_RESULT_NOT_READY;
  dstptr->global = dstptr->context = hEvent->time;
  return ZE_RESULT_SUCCESS;
}
