//===- Body.h - A kernel's code as a logical thread -------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_IR_BODY_H
#define GPUATOMIC_LIB_COMPILER_LLVM_IR_BODY_H

#include "Target/Backend.h"
#include "llvm/IR/Function.h"

namespace gpuatomic {

/// A launch query whose answer a body takes as an argument.
using PassedQuery = std::pair<BuiltIn::Kind, unsigned>;

/// A copy of `kernel` that can be called. After the kernel's arguments it takes
/// an i64 for each of `queries`.
///
/// It does not call the functions in `recorded`, each of which the kernel must
/// call from one place outside any loop. For each it returns whether it would
/// have, and with which arguments. So the loads of several logical threads can
/// be in flight before any of them is needed.
llvm::Function *outlineBody(llvm::Function &kernel,
                            llvm::ArrayRef<PassedQuery> queries,
                            llvm::ArrayRef<llvm::Function *> recorded);

/// Moves each call of `callee`, which must have no result, to the end of its
/// block. So the block's loads are in flight before the branches of a table.
void sinkCalls(llvm::Function &body, llvm::Function *callee);

/// A function with the same arguments, and no effects, that tells whether the
/// body would get past its first tests. If it does not, the body does nothing.
llvm::Function *outlineGuard(llvm::Function &kernel,
                             llvm::ArrayRef<PassedQuery> queries);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_IR_BODY_H
