//===- Offsets.h - Pointers as distances ------------------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_EXACTSUM_OFFSETS_H
#define GPUATOMIC_LIB_COMPILER_LLVM_EXACTSUM_OFFSETS_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Value.h"

namespace gpuatomic {

/// Repeats the steps of `getOrigins` on integers, so that the optimiser can
/// still see how an address is made.
class OffsetBuilder {
public:
  /// Gives the bytes from the only origin of `pointer` to it, as an i64.
  llvm::Value *getOffset(llvm::Value *pointer);

private:
  llvm::Value *build(llvm::Value *pointer);

  llvm::DenseMap<llvm::Value *, llvm::Value *> offsets;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_EXACTSUM_OFFSETS_H
