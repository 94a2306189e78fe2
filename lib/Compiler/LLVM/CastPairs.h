//===- CastPairs.h - Folds a cast of a cast ---------------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_CASTPAIRS_H
#define GPUATOMIC_LIB_COMPILER_LLVM_CASTPAIRS_H

namespace llvm {
class Function;
} // namespace llvm

namespace gpuatomic {

/// Rewrites each integer cast of another so that one cast is left. LLVM 22's
/// SPIR-V back end would fold the pair as if all integers had one width, and
/// write an invalid module.
void foldCastPairs(llvm::Function &function);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_CASTPAIRS_H
