//===- Objects.h - What the CPU driver's handles point at -------*- C++ -*-===//
//
// The driver defines the API's own functions, so that it can be called with the
// loader or without. Checking for null arguments is the validation layer's job.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_TOOLS_ZE_CPU_DRIVER_OBJECTS_H
#define GPUATOMIC_TOOLS_ZE_CPU_DRIVER_OBJECTS_H

#include "Report.h"
#include "llvm/ADT/STLExtras.h"

#include <functional>
#include <map>
#include <mutex>
#include <optional>

namespace gpuatomic::cpu {

/// The driver, which is also its only device.
struct Driver {
  /// Starts the driver on the first call.
  static Driver &get();

  /// Why the driver could not start, or empty.
  std::string failure;
  Settings settings;
  OpenCL cl;
  Report report;
  /// The objects and allocations that the application has yet to release.
  std::atomic<int64_t> liveObjects = 0;
};

/// The base of everything that the application must destroy.
struct Counted {
  Counted() { ++Driver::get().liveObjects; }
  Counted(const Counted &) = delete;
  Counted &operator=(const Counted &) = delete;
  ~Counted() { --Driver::get().liveObjects; }
};

template <typename Object>
ze_result_t destroy(Object *object) {
  delete object;
  return ZE_RESULT_SUCCESS;
}

/// Translates an OpenCL status.
ze_result_t toResult(cl_int status);

/// A copy, a fill, a launch or, with nothing to enqueue, a barrier.
struct Command {
  /// Does the work at once, or queues it and gives its event.
  std::function<cl_int(cl_command_queue, cl_event *)> enqueue;
  ze_event_handle_t signal = nullptr;
  bool isLaunch = false;
};

} // namespace gpuatomic::cpu

struct _ze_context_handle_t : gpuatomic::cpu::Counted {
  /// Tells whether an address lies in an allocation, or just past one.
  bool holds(const void *address);

  gpuatomic::cpu::Shared<cl_context> context;
  std::mutex mutex;
  /// The size of each allocation, by its address.
  std::map<uintptr_t, size_t> allocations;
};

struct _ze_module_handle_t : gpuatomic::cpu::Counted {
  std::string code;
  gpuatomic::detail::SPIRVModule spirv;
  gpuatomic::cpu::Shared<cl_program> program;
};

struct _ze_module_build_log_handle_t : gpuatomic::cpu::Counted {
  std::string text;
};

struct _ze_kernel_handle_t : gpuatomic::cpu::Counted {
  struct Argument {
    bool isPointer = false;
    /// Empty until it is set.
    std::vector<char> value;
    /// Only the size of `value` counts.
    bool isLocal = false;
  };

  /// A command that launches the kernel as it is set up now, or nothing if an
  /// argument is missing.
  std::optional<gpuatomic::cpu::Command>
  makeLaunch(const ze_group_count_t &grid) const;

  gpuatomic::cpu::Shared<cl_kernel> kernel;
  /// Shared with the launches, which set the OpenCL kernel's arguments.
  std::shared_ptr<std::mutex> mutex = std::make_shared<std::mutex>();
  std::vector<Argument> arguments;
  std::array<size_t, 3> groupSize = {1, 1, 1};
};

struct _ze_command_queue_handle_t : gpuatomic::cpu::Counted {
  gpuatomic::cpu::Shared<cl_command_queue> queue;
  /// The first failure since the last synchronisation.
  ze_result_t status = ZE_RESULT_SUCCESS;
};

struct _ze_command_list_handle_t : gpuatomic::cpu::Counted {
  std::vector<gpuatomic::cpu::Command> commands;
  bool isClosed = false;
  /// Only an immediate list has one.
  std::unique_ptr<_ze_command_queue_handle_t> queue;
};

struct _ze_event_pool_handle_t : gpuatomic::cpu::Counted {};

struct _ze_event_handle_t : gpuatomic::cpu::Counted {
  std::atomic<bool> isSignalled = false;
  ze_kernel_timestamp_data_t time = {};
};

#endif // GPUATOMIC_TOOLS_ZE_CPU_DRIVER_OBJECTS_H
