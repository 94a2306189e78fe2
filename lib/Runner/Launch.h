//===- Launch.h - A launch in upstream's convention -------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_RUNNER_LAUNCH_H
#define GPUATOMIC_LIB_RUNNER_LAUNCH_H

#include "Runner/Memory.h"

namespace gpuatomic::runner {

/// `words` point at the arguments: a memref is the fields of its descriptor, or
/// a bare pointer if its shape is static. Host memory is copied to the device
/// and back.
llvm::Expected<LaunchResult> launch(Allocations &memory, Program &program,
                                    const Kernel &kernel,
                                    llvm::ArrayRef<void *> words,
                                    const LaunchOptions &options);

} // namespace gpuatomic::runner

#endif // GPUATOMIC_LIB_RUNNER_LAUNCH_H
