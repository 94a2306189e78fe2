//===- Memory.h - The memory that code touches ------------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_ANALYSIS_MEMORY_H
#define GPUATOMIC_LIB_ANALYSIS_MEMORY_H

#include "Planner/Origin.h"
#include "gpuatomic/Analysis/Spaces.h"
#include "gpuatomic/Bundle/Expr.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace gpuatomic {

Memories getMemories(SpaceSet spaces);

/// All that may be reached through `base`.
Footprint getFootprint(mlir::Value base);

/// The bases that `op` itself reads or writes through. Gives nothing if it may
/// touch any memory or order accesses, as a call, a barrier or a fence does.
std::optional<llvm::SmallVector<mlir::Value, 2>>
getAccessedBases(mlir::Operation *op);

/// The uses of `buffer` and of its views that do more than ask for a size.
llvm::SmallVector<mlir::OpOperand *> getMemoryUses(mlir::Value buffer);

/// The elements from a memref argument's first to its last, gaps included.
Expr getSpan(mlir::BlockArgument buffer);

/// The bytes of workgroup memory that `kernel` and its helpers declare, with
/// their padding.
uint64_t getWorkgroupBytes(mlir::gpu::GPUFuncOp kernel);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_ANALYSIS_MEMORY_H
