//===- Views.h - The pointer that a view accesses ---------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_CONVERSION_VIEWS_H
#define GPUATOMIC_LIB_CONVERSION_VIEWS_H

#include "gpuatomic/IR/Ops.h"

namespace gpuatomic {

/// Moves an `!llvm.ptr` from an element to what `view` accesses in its place.
mlir::Value applyView(mlir::ImplicitLocOpBuilder &builder, mlir::Value pointer,
                      View view);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_CONVERSION_VIEWS_H
