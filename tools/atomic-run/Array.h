//===- Array.h - An array in host memory ------------------------*- C++ -*-===//

#ifndef GPUATOMIC_TOOLS_ATOMIC_RUN_ARRAY_H
#define GPUATOMIC_TOOLS_ATOMIC_RUN_ARRAY_H

#include "gpuatomic/Target/Target.h"
#include "llvm/ADT/SmallVector.h"

namespace gpuatomic::run {

struct ElementType {
  Scalar scalar = Scalar::I64;
  /// Kernels see only bits. The sign matters to printing and saving.
  bool isUnsigned = false;

  unsigned getBytes() const { return getByteSize(scalar); }
  bool isComplex() const {
    return scalar == Scalar::ComplexF32 || scalar == Scalar::ComplexF64;
  }
};

using Shape = llvm::SmallVector<int64_t, 4>;

struct Array {
  ElementType type;
  Shape sizes;
  /// Every element, little-endian and row-major; or one that stands for all.
  std::string bytes;
};

/// The bytes of a dense array. Refuses a shape past the limits.
llvm::Expected<uint64_t> getDenseBytes(llvm::ArrayRef<int64_t> sizes,
                                       ElementType type);

/// Calls `visit` with the offset of each element, in row-major order.
void forEachOffset(llvm::ArrayRef<int64_t> sizes,
                   llvm::ArrayRef<int64_t> strides,
                   llvm::function_ref<void(uint64_t)> visit);

/// Collects in row-major order the elements that lie in `memory` by `strides`.
std::string gather(llvm::StringRef memory, llvm::ArrayRef<int64_t> sizes,
                   llvm::ArrayRef<int64_t> strides, unsigned elementBytes);

} // namespace gpuatomic::run

#endif // GPUATOMIC_TOOLS_ATOMIC_RUN_ARRAY_H
