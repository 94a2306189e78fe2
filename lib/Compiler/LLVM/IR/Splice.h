//===- Splice.h - Puts a stub in an atomic's place --------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_IR_SPLICE_H
#define GPUATOMIC_LIB_COMPILER_LLVM_IR_SPLICE_H

#include "Compiler/LLVM/IR/Site.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/ValueHandle.h"

namespace gpuatomic {

/// Replaces sites by calls of their stubs, and later inlines those.
class Splicer {
public:
  /// Replaces the site's instruction. `stub` need not have a body yet.
  llvm::CallInst *call(const Site &site, llvm::Function &stub);
  /// Inlines every call of `stub`, and erases it.
  void inlineStub(llvm::Function &stub);
  /// Removes what was built around the calls, where it has turned out idle.
  void removeIdleGlue();

private:
  llvm::SmallVector<llvm::WeakVH> glue;
};

/// Converts between any scalar or vector and the integer of its size.
llvm::Value *toBits(llvm::IRBuilderBase &builder, llvm::Value *value);
llvm::Value *fromBits(llvm::IRBuilderBase &builder, llvm::Value *bits,
                      llvm::Type *type);

/// Inlines a call of one of the compiler's own functions.
void inlineCall(llvm::CallInst &call);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_IR_SPLICE_H
