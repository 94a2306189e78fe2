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

/// Addresses, with the end left out.
struct Range {
  uint64_t begin = 0;
  uint64_t end = 0;

  bool overlaps(Range other) const {
    return std::max(begin, other.begin) < std::min(end, other.end);
  }
};

/// The bytes from a view's lowest element to its highest. There are none if
/// they pass either end of the address space.
std::optional<Range> getSpan(const Argument &view);

} // namespace gpuatomic::detail

#endif // GPUATOMIC_LIB_RUNTIME_ARGUMENTS_H
