//===- Queue.h - Submitting work to a Level Zero device ---------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_RUNTIME_LEVELZERO_QUEUE_H
#define GPUATOMIC_LIB_RUNTIME_LEVELZERO_QUEUE_H

#include "Runtime/LevelZero/Description.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <mutex>

namespace gpuatomic::detail::ze {

/// A command queue and one command list, or an immediate list alone, used by
/// one thread at a time.
class Queue {
public:
  /// Appends the command with the given index, which signals `event` unless
  /// that is null.
  using Append = llvm::function_ref<llvm::Error(
      size_t index, ze_command_list_handle_t list, ze_event_handle_t event)>;

  Queue(const Api &api, Timer timer) : api(api), timer(timer) {}
  /// Takes the queue or the list of `handles`, or else creates a queue in
  /// `group`.
  llvm::Error open(ze_context_handle_t context, ze_device_handle_t device,
                   uint32_t group, const LevelZeroHandles &handles);

  /// Runs `count` commands, each seeing the writes of those before it, and
  /// waits until the host can see them too. If `timed`, returns the
  /// milliseconds from the start of the first to the end of the last.
  llvm::Expected<double> submit(size_t count, bool timed,
                                const llvm::Twine &action, Append append);

private:
  llvm::Error record(size_t count, bool timed, const llvm::Twine &action,
                     Append append);
  llvm::Error execute(const llvm::Twine &action);
  llvm::Expected<double> readTime(size_t count, double hostSeconds);

  const Api &api;
  Timer timer;
  std::mutex mutex;
  /// The caller's work may be pending, and ours has to follow it.
  bool isShared = false;
  // The list refers to the events, so it comes later and is destroyed sooner.
  Owned<ze_event_pool_handle_t> stamps{nullptr, api.zeEventPoolDestroy};
  Owned<ze_event_pool_handle_t> signals{nullptr, api.zeEventPoolDestroy};
  Owned<ze_event_handle_t> first{nullptr, api.zeEventDestroy};
  Owned<ze_event_handle_t> last{nullptr, api.zeEventDestroy};
  Owned<ze_event_handle_t> done{nullptr, api.zeEventDestroy};
  /// Null beside an immediate list.
  Owned<ze_command_queue_handle_t> queue{nullptr, api.zeCommandQueueDestroy};
  Owned<ze_command_list_handle_t> list{nullptr, api.zeCommandListDestroy};
};

} // namespace gpuatomic::detail::ze

#endif // GPUATOMIC_LIB_RUNTIME_LEVELZERO_QUEUE_H
