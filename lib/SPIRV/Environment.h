//===- Environment.h - The rules of Level Zero and Vulkan -------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_SPIRV_ENVIRONMENT_H
#define GPUATOMIC_LIB_SPIRV_ENVIRONMENT_H

#include "SPIRV/Module.h"

namespace gpuatomic::binary {

/// Checks a module that SPIRV-Tools accepts against the rules of the target's
/// API and against what the target has. Returns the part of the target that the
/// module relies on.
llvm::Expected<Target> checkEnvironment(const Module &module,
                                        const Target &target);

} // namespace gpuatomic::binary

#endif // GPUATOMIC_LIB_SPIRV_ENVIRONMENT_H
