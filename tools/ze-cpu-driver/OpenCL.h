//===- OpenCL.h - The OpenCL runtime under the CPU driver -------*- C++ -*-===//

#ifndef GPUATOMIC_TOOLS_ZE_CPU_DRIVER_OPENCL_H
#define GPUATOMIC_TOOLS_ZE_CPU_DRIVER_OPENCL_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <CL/cl_icd.h>
#include <memory>
#include <vector>

namespace gpuatomic::cpu {

/// The CPU device of one OpenCL runtime, which is called through its own
/// dispatch table: the ICD loader would start every runtime on the machine.
struct OpenCL {
  /// Opens `intel` or `pocl`; given the empty name, the first that works.
  static llvm::Expected<OpenCL> open(llvm::StringRef name);

  const cl_icd_dispatch *operator->() const { return functions; }

  /// A property of the device, or zero if the runtime does not know it.
  template <typename T>
  T get(cl_device_info property) const {
    T value = {};
    functions->clGetDeviceInfo(device, property, sizeof(T), &value, nullptr);
    return value;
  }

  template <typename T>
  std::vector<T> getList(cl_device_info property) const {
    size_t bytes = 0;
    functions->clGetDeviceInfo(device, property, 0, nullptr, &bytes);
    std::vector<T> list(bytes / sizeof(T));
    if (!list.empty())
      functions->clGetDeviceInfo(device, property, bytes, list.data(), nullptr);
    return list;
  }

  std::string getString(cl_device_info property) const;
  bool hasExtension(llvm::StringRef extension) const;

  /// As people call the runtime.
  llvm::StringRef title;
  const cl_icd_dispatch *functions = nullptr;
  cl_device_id device = nullptr;
};

/// Shares an OpenCL object, and releases it after its last user.
template <typename Handle>
using Shared = std::shared_ptr<std::remove_pointer_t<Handle>>;

} // namespace gpuatomic::cpu

#endif // GPUATOMIC_TOOLS_ZE_CPU_DRIVER_OPENCL_H
