//===- Dialect.h - The gpuatomic dialect and its attributes -----*- C++ -*-===//

#ifndef GPUATOMIC_IR_DIALECT_H
#define GPUATOMIC_IR_DIALECT_H

#include "gpuatomic/Target/Target.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"

#include "gpuatomic/IR/Dialect.h.inc"
#include "gpuatomic/IR/Enums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "gpuatomic/IR/Attributes.h.inc"

namespace gpuatomic {

inline bool acquires(Order order) {
  return order != Order::Relaxed && order != Order::Release;
}

inline bool releases(Order order) {
  return order != Order::Relaxed && order != Order::Acquire;
}

/// The weakest order that is as strong as both.
Order join(Order a, Order b);

/// Tells whether a kind works on floats. `assign` works on any type.
bool isFloatKind(Kind kind);

} // namespace gpuatomic

#endif // GPUATOMIC_IR_DIALECT_H
