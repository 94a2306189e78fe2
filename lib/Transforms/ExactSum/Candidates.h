//===- Candidates.h - Which sums can be made exact --------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_EXACTSUM_CANDIDATES_H
#define GPUATOMIC_LIB_TRANSFORMS_EXACTSUM_CANDIDATES_H

#include "gpuatomic/IR/Ops.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/MapVector.h"

namespace gpuatomic {

/// The sums marked `reproducible`, by the position of the argument they add to.
using ExactSums = llvm::MapVector<unsigned, llvm::SmallVector<ModifyOp>>;

/// Reports each marked op of `function` that cannot be made reproducible.
mlir::FailureOr<ExactSums> findExactSums(mlir::FunctionOpInterface function,
                                         const Target &target);

/// Tells whether running `kernel` again changes nothing but its exact sums.
bool isRepeatable(mlir::FunctionOpInterface kernel);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_EXACTSUM_CANDIDATES_H
