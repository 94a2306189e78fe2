//===- Summarize.h - The summary of an LLVM function ------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_IR_SUMMARIZE_H
#define GPUATOMIC_LIB_COMPILER_LLVM_IR_SUMMARIZE_H

#include "Compiler/LLVM/IR/Site.h"
#include "Planner/Summary.h"
#include "llvm/IR/ValueHandle.h"

namespace gpuatomic {

/// An atomic, as the user's permissions leave it.
struct DescribedSite {
  const Site *site = nullptr;
  bool isOrdered = false;
  /// Nothing unless it becomes a `modify`.
  std::optional<UpdateTraits> update;
  /// It is a compare-exchange whose failure a load can stand for.
  bool canReadFirst = false;
};

/// A summary, with what each of its positions stands for.
struct LLVMSummary : KernelSummary {
  llvm::SmallVector<llvm::Instruction *> siteInstructions, exchangeInstructions;
  /// They follow a value that is the result of an atomic.
  llvm::SmallVector<llvm::WeakTrackingVH> addressInputValues;
  llvm::SmallVector<llvm::BasicBlock *> loopHeaders;
  /// Null for a buffer that has no base.
  llvm::SmallVector<llvm::Value *> bufferBases;
};

/// `sites` has each atomic of the function, by its instruction.
LLVMSummary
summarize(llvm::Function &function,
          const llvm::DenseMap<llvm::Instruction *, DescribedSite> &sites,
          bool mayRunFence, bool mayWait);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_IR_SUMMARIZE_H
