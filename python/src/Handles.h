//===- Handles.h - Owners of the C interface's handles ----------*- C++ -*-===//

#ifndef GPUATOMIC_PYTHON_HANDLES_H
#define GPUATOMIC_PYTHON_HANDLES_H

#include "Process.h"
#include "gpuatomic-c/Runtime.h"

#include <memory>
#include <nanobind/nanobind.h>
#include <stdexcept>
#include <type_traits>

namespace gpuatomic::python {

struct Error : std::runtime_error {
  using runtime_error::runtime_error;
};

struct CompileError : std::runtime_error {
  using runtime_error::runtime_error;
};

template <typename T, void (*destroy)(T *)>
class Owner {
public:
  explicit Owner(T *handle) : handle(handle, destroy) {}
  T *get() const { return handle.get(); }

private:
  std::unique_ptr<T, void (*)(T *)> handle;
};

/// A forked child leaks its copy of a handle, since the driver would wait for
/// threads that are not there.
template <typename T, void (*destroy)(T *)>
void destroyUnlessForked(T *handle) {
  if (!isForkedFromDriver())
    destroy(handle);
}

template <typename T, void (*destroy)(T *)>
using DriverOwner = Owner<T, destroyUnlessForked<T, destroy>>;

using Target = Owner<GPUAtomicTarget, gpuatomicTargetDestroy>;
using Bundle = Owner<GPUAtomicBundle, gpuatomicBundleDestroy>;
using Device = DriverOwner<GPUAtomicDevice, gpuatomicDeviceDestroy>;
using Buffer = DriverOwner<GPUAtomicBuffer, gpuatomicBufferDestroy>;
using Program = DriverOwner<GPUAtomicProgram, gpuatomicProgramDestroy>;

template <typename Exception>
void throwIfError(GPUAtomicError *handle) {
  Owner<GPUAtomicError, gpuatomicErrorDestroy> error(handle);
  if (error.get())
    throw Exception(gpuatomicErrorGetMessage(error.get()));
}

/// Runs work that may enter a driver, while other Python threads run.
template <typename Work>
void runOnDriver(Work work) {
  if (isForkedFromDriver())
    throw Error("this process was made by fork after its parent had used a "
                "device, and drivers do not survive that; start it with "
                "multiprocessing's 'spawn' or 'forkserver' method");
  ReleasedGIL released(/*entersDriver=*/true);
  work();
}

/// Calls a function that can fail and may enter a driver.
template <typename Exception = Error, typename Function, typename... Arguments>
void call(Function function, Arguments... arguments) {
  runOnDriver([&] { throwIfError<Exception>(function(arguments...)); });
}

/// Calls a function that can fail and needs no driver.
template <typename Exception = Error, typename Function, typename... Arguments>
void callHost(Function function, Arguments... arguments) {
  ReleasedGIL released(/*entersDriver=*/false);
  throwIfError<Exception>(function(arguments...));
}

/// Calls a function whose last parameter receives a new handle.
template <typename Result, typename Exception = Error, typename... Arguments>
Result create(Arguments... arguments) {
  decltype(std::declval<Result>().get()) handle = nullptr;
  if constexpr (std::is_same_v<Result, Target> ||
                std::is_same_v<Result, Bundle>)
    callHost<Exception>(arguments..., &handle);
  else
    call<Exception>(arguments..., &handle);
  return Result(handle);
}

} // namespace gpuatomic::python

#endif // GPUATOMIC_PYTHON_HANDLES_H
