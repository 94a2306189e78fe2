//===- PushConstants.h - How a shader gets its arguments --------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_CONVERSION_GPUATOMICTOSPIRV_PUSHCONSTANTS_H
#define GPUATOMIC_LIB_CONVERSION_GPUATOMICTOSPIRV_PUSHCONSTANTS_H

#include "gpuatomic/Target/Target.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

namespace gpuatomic {

/// Replaces the arguments of `entry` by loads, as `pushesArguments` lays them
/// out.
void readArgumentsFromPushConstants(mlir::spirv::FuncOp entry,
                                    const Target &target);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_CONVERSION_GPUATOMICTOSPIRV_PUSHCONSTANTS_H
