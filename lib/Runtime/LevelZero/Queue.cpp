//===- Queue.cpp - Submitting work to a Level Zero device -----------------===//

#include "Runtime/LevelZero/Queue.h"

#include "llvm/ADT/ScopeExit.h"

#include <chrono>

using namespace llvm;
using namespace gpuatomic::detail::ze;

Error Queue::open(ze_context_handle_t context, ze_device_handle_t device,
                  uint32_t group, const LevelZeroHandles &handles) {
  auto poolDesc =
      makeStruct<ze_event_pool_desc_t>(ZE_STRUCTURE_TYPE_EVENT_POOL_DESC);
  poolDesc.count = 2;
  // An event of a pool for timestamps is not for a barrier to signal.
  for (Owned<ze_event_pool_handle_t> *pool : {&stamps, &signals}) {
    poolDesc.flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE;
    if (pool == &stamps)
      poolDesc.flags |= ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP;
    if (Error error = check(create(*pool, api.zeEventPoolCreate, context,
                                   &poolDesc, 1u, &device),
                            "create an event pool"))
      return error;
  }

  auto eventDesc = makeStruct<ze_event_desc_t>(ZE_STRUCTURE_TYPE_EVENT_DESC);
  for (Owned<ze_event_handle_t> *event : {&first, &last, &done}) {
    bool isStamp = event != &done;
    eventDesc.index = event == &last ? 1 : 0;
    // Host scope flushes the device's caches, which must not count as time.
    eventDesc.signal = isStamp ? 0 : ZE_EVENT_SCOPE_FLAG_HOST;
    if (Error error =
            check(create(*event, api.zeEventCreate,
                         (isStamp ? stamps : signals).get(), &eventDesc),
                  "create an event"))
      return error;
  }

  isShared = handles.queue || handles.immediateList;
  if (handles.immediateList) {
    list = borrow<ze_command_list_handle_t>(handles.immediateList);
    return Error::success();
  }

  auto queueDesc =
      makeStruct<ze_command_queue_desc_t>(ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC);
  queueDesc.ordinal = group;
  queueDesc.mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS;
  if (handles.queue)
    queue = borrow<ze_command_queue_handle_t>(handles.queue);
  else if (Error error = check(create(queue, api.zeCommandQueueCreate, context,
                                      device, &queueDesc),
                               "create a command queue"))
    return error;

  auto listDesc =
      makeStruct<ze_command_list_desc_t>(ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC);
  listDesc.commandQueueGroupOrdinal =
      handles.queue ? handles.queueGroup : group;
  return check(
      create(list, api.zeCommandListCreate, context, device, &listDesc),
      "create a command list");
}

Error Queue::record(size_t count, bool timed, const Twine &action,
                    Append append) {
  for (ze_event_handle_t event : {first.get(), last.get(), done.get()})
    if (Error error = check(api.zeEventHostReset(event), action))
      return error;
  if (isShared)
    if (Error error = check(
            api.zeCommandListAppendBarrier(list.get(), nullptr, 0, nullptr),
            action))
      return error;

  for (size_t i = 0; i < count; ++i) {
    bool isLast = i + 1 == count;
    ze_event_handle_t stamp = nullptr;
    if (timed && (i == 0 || isLast))
      stamp = i == 0 ? first.get() : last.get();
    if (Error error = append(i, list.get(), stamp)) {
      // An immediate list has started the commands before this one.
      if (!queue &&
          api.zeCommandListAppendBarrier(list.get(), done.get(), 0, nullptr) ==
              ZE_RESULT_SUCCESS)
        api.zeEventHostSynchronize(done.get(), UINT64_MAX);
      return error;
    }
    // The commands of one list may overlap unless a barrier parts them.
    if (Error error =
            check(api.zeCommandListAppendBarrier(
                      list.get(), isLast ? done.get() : nullptr, 0, nullptr),
                  action))
      return error;
  }
  return Error::success();
}

Error Queue::execute(const Twine &action) {
  ze_command_list_handle_t handle = list.get();
  ze_result_t result = api.zeCommandListClose(handle);
  if (result == ZE_RESULT_SUCCESS)
    result =
        api.zeCommandQueueExecuteCommandLists(queue.get(), 1, &handle, nullptr);
  if (result == ZE_RESULT_SUCCESS)
    result = api.zeCommandQueueSynchronize(queue.get(), UINT64_MAX);
  return check(result, action);
}

Expected<double> Queue::readTime(size_t count, double hostSeconds) {
  ze_kernel_timestamp_result_t start = {};
  ze_kernel_timestamp_result_t end = {};
  for (ze_result_t result :
       {api.zeEventQueryKernelTimestamp(first.get(), &start),
        api.zeEventQueryKernelTimestamp(count == 1 ? first.get() : last.get(),
                                        &end)})
    if (Error error = check(result, "read the device's timestamps"))
      return error;
  return 1e3 * timer.getSeconds(start.global.kernelStart, end.global.kernelEnd,
                                hostSeconds);
}

Expected<double> Queue::submit(size_t count, bool timed, const Twine &action,
                               Append append) {
  if (count == 0)
    return 0;
  std::lock_guard lock(mutex);
  // A list holds on to the memory and kernels that it names, and the caller is
  // free to release those on return.
  scope_exit reset([&] {
    if (queue)
      api.zeCommandListReset(list.get());
  });
  auto start = std::chrono::steady_clock::now();
  if (Error error = record(count, timed, action, append))
    return error;
  if (Error error = queue ? execute(action) : Error::success())
    return error;
  if (Error error =
          check(api.zeEventHostSynchronize(done.get(), UINT64_MAX), action))
    return error;
  std::chrono::duration<double> elapsed =
      std::chrono::steady_clock::now() - start;
  if (!timed)
    return 0;
  return readTime(count, elapsed.count());
}
