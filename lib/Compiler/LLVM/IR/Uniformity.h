//===- Uniformity.h - How LLVM values differ between threads ----*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_IR_UNIFORMITY_H
#define GPUATOMIC_LIB_COMPILER_LLVM_IR_UNIFORMITY_H

#include "Planner/StrideEstimate.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Analysis/LoopInfo.h"

namespace gpuatomic {

/// What is proven, and what is guessed, about the values of one function.
class Uniformity {
public:
  Uniformity(llvm::Function &function, const llvm::LoopInfo &loops);

  /// These three hold only for a value that `recompute` can compute again.
  bool isSameInWorkgroup(llvm::Value *value) const;
  bool isSameAcrossWorkgroups(llvm::Value *value) const;
  bool isInvariant(llvm::Value *value, const llvm::Loop *loop) const;

  /// Tells whether `argument` is a `byval` one that nothing changes.
  bool isUnchanged(const llvm::Argument *argument) const {
    return unchanged.contains(argument);
  }

  /// Along x. That of a pointer counts bytes.
  StrideEstimate estimateStride(llvm::Value *value) const;
  /// Guesses whether `condition` has the value `truth` in one lane at most.
  bool selectsOneLane(llvm::Value *condition, bool truth) const;

private:
  struct Facts {
    /// What it is computed from, other than the kernel's arguments.
    bool readsThread = false, readsWorkgroup = false, readsMore = false;
    /// The innermost loop whose rounds may change it.
    const llvm::Loop *changesIn = nullptr;
    StrideEstimate estimate;
  };

  Facts get(llvm::Value *value) const;
  Facts compute(llvm::Instruction &instruction) const;
  bool canRecompute(llvm::Instruction &instruction) const;
  StrideEstimate guess(llvm::Instruction &instruction) const;
  StrideEstimate guessPhi(llvm::PHINode &phi) const;
  StrideEstimate guessAddress(llvm::GetElementPtrInst &address) const;

  const llvm::LoopInfo &loops;
  llvm::DenseSet<const llvm::Argument *> unchanged;
  llvm::DenseMap<llvm::Value *, Facts> known;
};

/// Computes `value` again before `place`, copying the instructions for which
/// `mustCopy` holds.
llvm::Value *recompute(llvm::Value *value, llvm::Instruction *place,
                       llvm::function_ref<bool(llvm::Instruction *)> mustCopy);

/// The same, from the arguments and constants, and from what `known` gives for
/// other values. The copies are added to it.
llvm::Value *recompute(llvm::Value *value, llvm::Instruction *place,
                       llvm::DenseMap<llvm::Value *, llvm::Value *> &known);

/// The blocks that some threads of a workgroup may run and others not.
llvm::DenseSet<const llvm::BasicBlock *>
findDivergentBlocks(llvm::Function &kernel);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_IR_UNIFORMITY_H
