//===- Argument.h - Kernel arguments, from DLPack too -----------*- C++ -*-===//

#ifndef GPUATOMIC_PYTHON_ARGUMENT_H
#define GPUATOMIC_PYTHON_ARGUMENT_H

#include "Handles.h"

#include <optional>
#include <string_view>
#include <vector>

namespace gpuatomic::python {

/// Types are named as in MLIR, such as `f32`.
const char *getTypeName(GPUAtomicType type);
GPUAtomicType parseType(std::string_view name);

/// A GPUAtomicArgument with the arrays that it points at.
struct Argument {
  /// Reads a tensor through DLPack's C exchange table, which takes a fraction
  /// of the time of `__dlpack__`. Gives nothing if its class has no table.
  static std::optional<Argument> fromExchange(nanobind::handle tensor);
  /// Reads what `__dlpack__` returned.
  static Argument fromCapsule(nanobind::handle capsule, uintptr_t stream);

  GPUAtomicArgument get() const;
  bool endsInsideWord() const;
  bool overlaps(const Argument &other) const;
  /// Another view of the same allocation, `offset` elements further on. The
  /// launch checks that it stays inside.
  Argument asStrided(int64_t offset, std::vector<int64_t> newSizes,
                     std::vector<int64_t> newStrides) const;

  GPUAtomicArgument raw = {};
  std::vector<int64_t> sizes;
  std::vector<int64_t> strides;
  /// Keeps the memory alive.
  nanobind::object owner;

  bool isUnsigned = false;

  /// The rest describes a DLPack tensor.
  /// Its allocation is known to hold the 32-bit word around every element.
  bool isPadded = false;
  std::optional<int> cudaDevice;
  uintptr_t stream = 0;
};

} // namespace gpuatomic::python

#endif // GPUATOMIC_PYTHON_ARGUMENT_H
