//===- Flatten.h - A kernel with its helpers in it --------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_IR_FLATTEN_H
#define GPUATOMIC_LIB_COMPILER_LLVM_IR_FLATTEN_H

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Function.h"

namespace gpuatomic {

using Functions = llvm::SmallSetVector<llvm::Function *, 8>;

/// Inlines what `kernel` calls, until it is too large to gain from that, and
/// takes the structs that it copies apart. Gives the functions that it inlined.
Functions flatten(llvm::Function &kernel);

/// Puts variables in registers, and removes what is computed twice or not used.
void simplify(llvm::Function &function);

/// A copy of `function`, beside it, that takes `extra` arguments after its own
/// and returns `result`. The caller must mend the returns if that differs.
llvm::Function *cloneWithArguments(llvm::Function &function,
                                   const llvm::Twine &name, llvm::Type *result,
                                   llvm::ArrayRef<llvm::Type *> extra);

/// Erases those of `functions` that nothing in any module can call any more.
void eraseIfUnused(Functions functions);

/// Gives each `extractvalue`'s users what was inserted, where that is known.
/// LLVM's SPIR-V back end gives a pointer in a struct the wrong type.
void forwardInsertedValues(llvm::Function &function);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_IR_FLATTEN_H
