//===- Arguments.h - The arguments of a launch, from C ----------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_CAPI_ARGUMENTS_H
#define GPUATOMIC_LIB_CAPI_ARGUMENTS_H

#include "gpuatomic-c/Runtime.h"
#include "gpuatomic/Runtime/Runtime.h"

namespace gpuatomic {

using Arguments = llvm::SmallVector<Argument, 8>;

llvm::Expected<Arguments>
unwrapArguments(llvm::ArrayRef<GPUAtomicArgument> given);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_CAPI_ARGUMENTS_H
