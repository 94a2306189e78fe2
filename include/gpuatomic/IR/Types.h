//===- Types.h - The types of atomic values and locations -------*- C++ -*-===//

#ifndef GPUATOMIC_IR_TYPES_H
#define GPUATOMIC_IR_TYPES_H

#include "gpuatomic/IR/Dialect.h"

namespace gpuatomic {

/// True for `!llvm.ptr` and `!ptr.ptr`.
bool isPointerType(mlir::Type type);

/// True for what a location is built on: a ranked memref or a pointer.
bool isBaseType(mlir::Type type);

/// True for the types that can be accessed atomically.
bool isAtomicType(mlir::Type type);

/// The bits that a value takes in memory. A pointer takes 64, and an i1 8.
unsigned getStorageBits(mlir::Type type, unsigned indexBits = 64);

/// The name that targets and bundles have for a type, if they have one.
std::optional<Scalar> getScalar(mlir::Type type);

/// The space that a base's type names, which is generic if it names none.
/// Gives nothing for a space that has no atomics.
std::optional<Space> getDeclaredSpace(mlir::Type baseType);

/// The address space of an `!llvm.ptr` into `space`, as NVPTX numbers them.
unsigned getAddressSpace(Space space);

} // namespace gpuatomic

#endif // GPUATOMIC_IR_TYPES_H
