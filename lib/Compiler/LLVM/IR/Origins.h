//===- Origins.h - Where an LLVM pointer points -----------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_IR_ORIGINS_H
#define GPUATOMIC_LIB_COMPILER_LLVM_IR_ORIGINS_H

#include "Planner/Origin.h"
#include "gpuatomic/Analysis/Spaces.h"
#include "llvm/IR/Module.h"

namespace gpuatomic {

bool isKernel(const llvm::Function &function);

/// The space that a pointer's type names under the module's triple. Gives
/// nothing for a space that has no atomics.
std::optional<Space> getDeclaredSpace(const llvm::Value *pointer,
                                      const llvm::Module &module);

/// Follows offsets, casts, selects, phis and the calls of internal functions
/// back to arguments, allocas, globals, or values that cannot be followed
/// further.
llvm::SmallVector<llvm::Value *, 2> getOrigins(llvm::Value *pointer);

SpaceSet getSpaces(llvm::Value *pointer, const llvm::Module &module);
Memories getMemories(llvm::Value *pointer, const llvm::Module &module);

/// Refuses a pointer that no atomic can go through.
llvm::Error checkPointer(llvm::Value *pointer, const llvm::Module &module);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_IR_ORIGINS_H
