//===- Atomics.h - Makes a module's atomics legal and fast ------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_ATOMICS_H
#define GPUATOMIC_LIB_COMPILER_LLVM_ATOMICS_H

#include "Compiler/LLVM/ExactSum/ExactSum.h"
#include "Compiler/LLVM/IR/Words.h"
#include "Compiler/LLVM/Input.h"
#include "Planner/Plan.h"

namespace gpuatomic {

/// A further entry point of a kernel, for a bundle.
struct VariantEntry {
  llvm::Function *kernel, *entry;
  VariantPlan plan;
};

struct LoweredAtomics {
  std::vector<Explanation> explanations;
  std::vector<VariantEntry> variants;
  std::vector<ExactPlan> exactPlans;
};

/// Optimises every atomic of the input, and replaces it by instructions that
/// the target has. Notes in `words` what masked words reach.
mlir::FailureOr<LoweredAtomics> lowerAtomics(LLVMInput &input,
                                             WordReach &words);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_ATOMICS_H
