//===- Elements.h - A vector as its scalars ---------------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_ORDINARY_ELEMENTS_H
#define GPUATOMIC_LIB_TRANSFORMS_ORDINARY_ELEMENTS_H

#include "Transforms/Emitter.h"
#include "gpuatomic/Target/Target.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace gpuatomic {

using Position = llvm::SmallVector<int64_t>;

/// The scalars of a vector, in row-major order. A scalar is one element, at the
/// empty position.
class Elements {
public:
  Elements(Emitter &emit, mlir::Value value);

  size_t getIndex(llvm::ArrayRef<int64_t> position) const;
  mlir::Value &operator[](llvm::ArrayRef<int64_t> position) {
    return values[getIndex(position)];
  }

  llvm::ArrayRef<int64_t> shape;
  Emitter::Values values;
};

/// Empty for a scalar.
llvm::ArrayRef<int64_t> getShape(mlir::Type type);

/// Every position in `shape`, in row-major order.
llvm::SmallVector<Position> getPositions(llvm::ArrayRef<int64_t> shape);

/// The vector, or the scalar, of these elements.
mlir::Value pack(Emitter &emit, mlir::Type type, mlir::ValueRange elements);

/// The value of `type` with `get` of each position.
mlir::Value generate(Emitter &emit, mlir::Type type,
                     llvm::function_ref<mlir::Value(Position)> get);

// Each of these builds what replaces an op of its family, and gives nothing for
// any other op.

using Replacement = std::optional<Emitter::Values>;

Replacement scalarizeMove(Emitter &emit, mlir::Operation *op);
/// `mask` is that of a `vector.mask` around the op, or null.
Replacement scalarizeReduction(Emitter &emit, mlir::Operation *op,
                               mlir::Value mask);
Replacement scalarizeAccess(Emitter &emit, mlir::Operation *op,
                            const Target &target);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_ORDINARY_ELEMENTS_H
