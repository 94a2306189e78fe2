//===- Workers.h - Modules worked on in parallel, with progress -*- C++ -*-===//

#ifndef GPUATOMIC_LIB_CHECK_WORKERS_H
#define GPUATOMIC_LIB_CHECK_WORKERS_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

namespace gpuatomic::check {

/// Calls `work` for each of `count` modules on up to `jobs` threads, or on one
/// for each core if `jobs` is 0. Shows progress on standard error.
void forEachModule(llvm::StringRef activity, size_t count, unsigned jobs,
                   llvm::function_ref<void(size_t)> work);

} // namespace gpuatomic::check

#endif // GPUATOMIC_LIB_CHECK_WORKERS_H
