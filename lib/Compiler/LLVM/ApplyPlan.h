//===- ApplyPlan.h - Carries a plan out on LLVM IR --------------*- C++ -*-===//
//
// The user's code stays LLVM IR. What the plan adds is built in the dialect, by
// the rewrites that serve MLIR kernels too, and is inlined once it is lowered.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_APPLYPLAN_H
#define GPUATOMIC_LIB_COMPILER_LLVM_APPLYPLAN_H

#include "Compiler/LLVM/IR/Summarize.h"
#include "Compiler/LLVM/Stubs.h"
#include "Planner/Plan.h"

namespace gpuatomic {

/// A `modify` of the user's function, which is now a call of its stub.
struct CalledSite {
  mlir::func::FuncOp stub;
  /// The cell's address.
  llvm::Value *pointer = nullptr;
};

/// What is left to do in LLVM IR after the stubs are linked.
using Stitch = std::function<void()>;

/// Rewrites `function` as `plan` says. `sites` are in the summary's order. A
/// variant under another launch must have the user's as its last six arguments.
/// Gives null if nothing is left to do.
Stitch applyPlan(llvm::Function &function, const LLVMSummary &summary,
                 const KernelPlan &plan, llvm::SmallVector<CalledSite> sites,
                 Stubs &stubs);

/// The part of that which makes `kernel` privatise its updates.
Stitch addDriver(llvm::Function &kernel, const LLVMSummary &summary,
                 const KernelPlan &plan, llvm::ArrayRef<CalledSite> sites,
                 Stubs &stubs);

/// The part that issues the batches and the tickets. Their sites lose their
/// stubs.
void issueTogether(const LLVMSummary &summary, const KernelPlan &plan,
                   llvm::MutableArrayRef<CalledSite> sites, Stubs &stubs);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_APPLYPLAN_H
