//===- Candidates.h - Which sums can be made exact --------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_EXACTSUM_CANDIDATES_H
#define GPUATOMIC_LIB_COMPILER_LLVM_EXACTSUM_CANDIDATES_H

#include "Compiler/LLVM/SiteIndex.h"

namespace gpuatomic {

/// The float sums of a kernel into one of its buffers.
struct BufferSum {
  /// The buffer's position among the arguments of a launch.
  unsigned parameter;
  llvm::Type *element;
  llvm::SmallVector<Site> sites;
};

/// Tells whether `instruction` is an atomic that rounds, so that its cell
/// depends on the order of the threads.
bool roundsInOrder(llvm::Instruction &instruction);

/// Groups such atomics of a flattened kernel, and reports each that cannot be
/// exact. A sum can be if it goes to one argument that has no other use.
mlir::FailureOr<llvm::SmallVector<BufferSum, 2>>
findBufferSums(llvm::Function &kernel, const SiteIndex &index,
               const LLVMInput &input);

/// Tells whether running `kernel` again has no effect but for those sums.
bool isRepeatable(llvm::Function &kernel);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_EXACTSUM_CANDIDATES_H
