//===- Timer.h - The device time of work on a stream ------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_RUNTIME_CUDA_TIMER_H
#define GPUATOMIC_LIB_RUNTIME_CUDA_TIMER_H

#include "Runtime/CUDA/PTXModule.h"

#include <mutex>

namespace gpuatomic::detail::cuda {

/// On an idle stream the first event would pass at once, and the time would
/// include the host's work of queueing each launch. So the timer first occupies
/// the stream with a kernel that only waits, and queues everything behind it.
class Timer {
public:
  explicit Timer(std::shared_ptr<Context> context)
      : context(std::move(context)) {}
  ~Timer();

  /// Times the `commandCount` commands that `enqueue` puts on the stream, and
  /// waits for them. The context must be current.
  llvm::Expected<double> measure(StreamHandle stream, size_t commandCount,
                                 llvm::function_ref<llvm::Error()> enqueue);

private:
  llvm::Error prepare();
  llvm::Error begin(StreamHandle stream, size_t commandCount);

  std::shared_ptr<Context> context;
  std::mutex mutex;
  std::unique_ptr<PTXModule> delay;
  EventHandle start = nullptr;
  EventHandle end = nullptr;
};

} // namespace gpuatomic::detail::cuda

#endif // GPUATOMIC_LIB_RUNTIME_CUDA_TIMER_H
