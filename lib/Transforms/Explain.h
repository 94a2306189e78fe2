//===- Explain.h - What is done with each op, in words ----------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_EXPLAIN_H
#define GPUATOMIC_LIB_TRANSFORMS_EXPLAIN_H

#include "Analysis/Fences.h"
#include "gpuatomic/Bundle/Bundle.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace gpuatomic {

/// Describes how an atomic op or a fence is lowered. For a modify, `contention`
/// is what the planner says of its site.
Explanation explainOp(mlir::Operation *op, const Target &target,
                      llvm::StringRef contention);

/// Describes the atomic ops of a prepared function, from the plans that the
/// rewrites will follow. The copies of an inlined op that agree count as one.
std::vector<Explanation> explain(mlir::FunctionOpInterface function,
                                 const Target &target, const Fences &fences,
                                 bool optimize, bool emitRemarks);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_EXPLAIN_H
