//===- Timer.cpp - The device time of work on a stream --------------------===//

#include "Runtime/CUDA/Timer.h"

using namespace llvm;
using namespace gpuatomic::detail::cuda;

// It waits for a time and not for the host, so it cannot deadlock with a launch
// that makes the driver wait for the device.
static constexpr StringLiteral delayName = "delay";
static constexpr StringLiteral delayCode = R"(
.version 6.0
.target sm_60
.address_size 64
.visible .entry delay(.param .u64 cycles) {
  .reg .pred %waiting;
  .reg .u64 %limit, %start, %now;
  ld.param.u64 %limit, [cycles];
  mov.u64 %start, %clock64;
again:
  mov.u64 %now, %clock64;
  sub.u64 %now, %now, %start;
  setp.lt.u64 %waiting, %now, %limit;
  @%waiting bra again;
  ret;
}
)";

Timer::~Timer() {
  for (EventHandle event : {start, end})
    if (event)
      context->releaseWhenIdle([&] { context->api.cuEventDestroy(event); });
}

Error Timer::prepare() {
  const Functions &api = context->api;
  for (EventHandle *event : {&start, &end})
    if (!*event)
      if (Error error = api.check(api.cuEventCreate(event, EventFlags::Default),
                                  "create an event"))
        return error;
  if (delay)
    return Error::success();
  Step step;
  step.entry = delayName;
  return PTXModule::build(context, delayCode.str(), &step, /*workgroupBytes=*/0)
      .moveInto(delay);
}

Error Timer::begin(StreamHandle stream, size_t commandCount) {
  // At 2 GHz: 20 microseconds for each call to come, and 2 ms at most.
  uint64_t cycles = 40000 * std::min<uint64_t>(commandCount + 2, 100);
  void *arguments[] = {&cycles};
  const Functions &api = context->api;
  Result result = api.cuLaunchKernel(delay->getEntry(delayName).function, 1, 1,
                                     1, 1, 1, 1, 0, stream, arguments, nullptr);
  if (result == 0)
    result = api.cuEventRecord(start, stream);
  return api.check(result, "start the timer");
}

Expected<double> Timer::measure(StreamHandle stream, size_t commandCount,
                                function_ref<Error()> enqueue) {
  std::lock_guard<std::mutex> lock(mutex);
  if (Error error = prepare())
    return error;
  if (Error error = begin(stream, commandCount))
    return error;
  if (Error error = enqueue())
    return error;

  const Functions &api = context->api;
  float milliseconds = 0;
  Result result = api.cuEventRecord(end, stream);
  if (result == 0)
    result = api.cuEventSynchronize(end);
  if (result == 0)
    result = api.cuEventElapsedTime(&milliseconds, start, end);
  if (Error error = api.check(result, "finish the launch"))
    return error;
  return milliseconds;
}
