//===- Summarize.h - The summary of an MLIR function ------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_ANALYSIS_SUMMARIZE_H
#define GPUATOMIC_LIB_ANALYSIS_SUMMARIZE_H

#include "Analysis/Fences.h"
#include "Planner/Summary.h"
#include "gpuatomic/IR/Ops.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace gpuatomic {

/// On a kernel: the promise of `--assume-disjoint`.
inline constexpr llvm::StringLiteral disjointAttrName = "gpuatomic.disjoint";
/// On a kernel: its workgroups already stand for others.
inline constexpr llvm::StringLiteral foldedAttrName = "gpuatomic.folded";

/// A summary, with what each of its positions stands for.
struct FunctionSummary : KernelSummary {
  llvm::SmallVector<ModifyOp> siteOps;
  llvm::SmallVector<CompareExchangeOp> exchangeOps;
  llvm::SmallVector<mlir::Operation *> loopOps;
  std::vector<mlir::Value> addressInputValues;
  /// Null for a buffer that has no base.
  llvm::SmallVector<mlir::Value> bufferBases;
};

FunctionSummary summarize(mlir::FunctionOpInterface function,
                          const Target &target, const Fences &fences);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_ANALYSIS_SUMMARIZE_H
