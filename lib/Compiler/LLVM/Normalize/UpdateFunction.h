//===- UpdateFunction.h - What a compare-exchange loop computes -*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_NORMALIZE_UPDATEFUNCTION_H
#define GPUATOMIC_LIB_COMPILER_LLVM_NORMALIZE_UPDATEFUNCTION_H

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Instructions.h"

namespace gpuatomic {

/// Code with one entry and one loop, which touches no memory but one cell.
struct RetryRegion {
  /// Its instructions: those of `blocks`, from `start` on in the first.
  llvm::SmallVector<llvm::Instruction *> getInstructions() const;

  llvm::Loop *loop = nullptr;
  llvm::AtomicCmpXchgInst *exchange = nullptr;
  /// The loop's preheader, or an earlier block, comes first.
  llvm::SmallSetVector<llvm::BasicBlock *, 8> blocks;
  llvm::Instruction *start = nullptr;
};

/// What a region leaves in its cell if no other thread gets in its way.
struct UpdateFunction {
  /// Gives the cell's new bits, from its old ones and those of the captures.
  llvm::Function *function;
  /// The values from before the region that it uses.
  llvm::SmallVector<llvm::Value *> captures;
};

/// Gives nothing unless it is proven that such a run writes at most once, and
/// leaves the loop by its second round. A loop that waits, as for a lock, fails
/// that.
std::optional<UpdateFunction> buildUpdateFunction(const RetryRegion &region);

/// If the update is one operation of `atomicrmw`, gives that and the type that
/// it works on, and makes the function return the bits of its operand.
std::optional<std::pair<llvm::AtomicRMWInst::BinOp, llvm::Type *>>
reduceToOperand(llvm::Function &update);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_NORMALIZE_UPDATEFUNCTION_H
