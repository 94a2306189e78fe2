//===- ExactSum.h - Exact sums in LLVM kernels ------------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_EXACTSUM_EXACTSUM_H
#define GPUATOMIC_LIB_COMPILER_LLVM_EXACTSUM_EXACTSUM_H

#include "Compiler/LLVM/Input.h"
#include "gpuatomic/Bundle/Bundle.h"

namespace gpuatomic {

/// What the launch of a kernel needs once its sums are exact.
struct ExactPlan {
  /// Takes the plan of `kernel` as if the user passed all its arguments, and
  /// leaves the user the original ones.
  void applyTo(Kernel &described) const;

  llvm::Function *kernel = nullptr;
  llvm::SmallVector<llvm::Function *, 2> roundings;
  /// The kernel's last arguments are the scratch buffers, and then these.
  std::vector<Expr> values;
  /// The scratch, requirements, passes, last steps and assertions.
  Kernel additions;
};

/// Replaces each float sum by integer atomics on limbs, and adds the kernels
/// that round them. Reports each atomic whose result would still depend on the
/// order of the threads.
mlir::FailureOr<std::vector<ExactPlan>> makeSumsExact(LLVMInput &input);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_EXACTSUM_EXACTSUM_H
