//===- Arguments.h - What a user passes to a kernel -------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_RUNTIME_ARGUMENTS_H
#define GPUATOMIC_LIB_RUNTIME_ARGUMENTS_H

#include "gpuatomic/Runtime/Runtime.h"

namespace gpuatomic::detail {

/// Row-major strides, which stop at the largest number.
llvm::SmallVector<int64_t, 4> getDenseStrides(llvm::ArrayRef<int64_t> sizes);

/// Checks the arguments against the kernel's parameters, and each view against
/// its allocation. The functions below take only arguments that have passed.
llvm::Error checkArguments(const Kernel &kernel,
                           llvm::ArrayRef<Argument> arguments);

/// The product of a view's sizes.
uint64_t countCells(const Argument &view);

/// Tells whether each element of a view has its bytes to itself, among all the
/// arguments. Views that interleave count as overlapping.
bool isAlone(const Kernel &kernel, llvm::ArrayRef<Argument> arguments,
             size_t index);

} // namespace gpuatomic::detail

#endif // GPUATOMIC_LIB_RUNTIME_ARGUMENTS_H
