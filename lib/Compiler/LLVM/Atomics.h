//===- Atomics.h - Makes a module's atomics legal ---------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_ATOMICS_H
#define GPUATOMIC_LIB_COMPILER_LLVM_ATOMICS_H

#include "Compiler/LLVM/Input.h"
#include "Compiler/LLVM/Words.h"

namespace gpuatomic {

/// Replaces every atomic of the input by instructions that the target has, and
/// leaves the rest as it is. Notes in `words` what masked words reach.
mlir::FailureOr<std::vector<Explanation>> legalizeAtomics(LLVMInput &input,
                                                          WordReach &words);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_ATOMICS_H
