//===- Reconvergence.h - Leads idle threads past code -----------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_IR_RECONVERGENCE_H
#define GPUATOMIC_LIB_COMPILER_LLVM_IR_RECONVERGENCE_H

#include "llvm/IR/Instructions.h"

namespace gpuatomic {

/// Tells whether `reconverge` can change the function's control flow.
bool canReconvergeIn(const llvm::Function &function);

/// Makes the threads that would skip the code from `isActive` to `last` run it
/// too, and then go their own way: in each round of its innermost loop, or else
/// once in its function. No thread's own order changes. `isActive` is replaced
/// by what is false for those threads, and their other values are undefined.
void reconverge(llvm::Instruction &isActive, llvm::Instruction &last);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_IR_RECONVERGENCE_H
