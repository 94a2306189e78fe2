//===- Handles.h - What the shared handles point at -------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_CAPI_HANDLES_H
#define GPUATOMIC_LIB_CAPI_HANDLES_H

#include "gpuatomic-c/Bundle.h"
#include "gpuatomic/Bundle/Bundle.h"

struct GPUAtomicError {
  std::string message;
};

/// A bundle, with the C views of it. They point into it, so it never moves.
struct GPUAtomicBundle {
  GPUAtomicBundle(gpuatomic::Bundle contents, std::string bytes);
  GPUAtomicBundle(const GPUAtomicBundle &) = delete;

  gpuatomic::Bundle bundle;
  std::string bytes;
  std::string log;
  std::vector<std::vector<GPUAtomicParameter>> parameters;
  std::vector<GPUAtomicKernel> kernels;
  std::vector<GPUAtomicExplanation> explanations;
};

namespace gpuatomic {

inline GPUAtomicError *report(llvm::Error error) {
  return error ? new GPUAtomicError{toString(std::move(error))} : nullptr;
}

/// Gives the caller a new handle that holds `value`, or else the error.
template <typename Handle, typename T>
GPUAtomicError *giveHandle(llvm::Expected<T> value, Handle **handle) {
  if (!value)
    return report(value.takeError());
  *handle = new Handle{std::move(*value)};
  return nullptr;
}

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_CAPI_HANDLES_H
