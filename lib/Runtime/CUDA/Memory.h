//===- Memory.h - CUDA allocations ------------------------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_RUNTIME_CUDA_MEMORY_H
#define GPUATOMIC_LIB_RUNTIME_CUDA_MEMORY_H

#include "Runtime/CUDA/Context.h"
#include "gpuatomic/Runtime/Runtime.h"

namespace gpuatomic::detail::cuda {

/// Shared memory is managed memory, and host memory is pinned and mapped.
llvm::Expected<std::unique_ptr<Buffer>>
allocateBuffer(std::shared_ptr<Context> context, uint64_t bytes,
               Placement placement);

} // namespace gpuatomic::detail::cuda

#endif // GPUATOMIC_LIB_RUNTIME_CUDA_MEMORY_H
