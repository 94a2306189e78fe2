//===- Handles.h - Owners of the C interface's handles ----------*- C++ -*-===//

#ifndef GPUATOMIC_PYTHON_HANDLES_H
#define GPUATOMIC_PYTHON_HANDLES_H

#include "gpuatomic-c/Runtime.h"

#include <memory>
#include <nanobind/nanobind.h>
#include <stdexcept>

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

using Target = Owner<GPUAtomicTarget, gpuatomicTargetDestroy>;
using Bundle = Owner<GPUAtomicBundle, gpuatomicBundleDestroy>;
using Device = Owner<GPUAtomicDevice, gpuatomicDeviceDestroy>;
using Buffer = Owner<GPUAtomicBuffer, gpuatomicBufferDestroy>;
using Program = Owner<GPUAtomicProgram, gpuatomicProgramDestroy>;

/// Calls a function that can fail, while other Python threads run.
template <typename Exception = Error, typename Function, typename... Arguments>
void call(Function function, Arguments... arguments) {
  nanobind::gil_scoped_release release;
  Owner<GPUAtomicError, gpuatomicErrorDestroy> error(function(arguments...));
  if (error.get())
    throw Exception(gpuatomicErrorGetMessage(error.get()));
}

/// Calls a function whose last parameter receives a new handle.
template <typename Result, typename Exception = Error, typename... Arguments>
Result create(Arguments... arguments) {
  decltype(std::declval<Result>().get()) handle = nullptr;
  call<Exception>(arguments..., &handle);
  return Result(handle);
}

} // namespace gpuatomic::python

#endif // GPUATOMIC_PYTHON_HANDLES_H
