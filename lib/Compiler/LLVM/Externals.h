//===- Externals.h - What a module uses and does not define -----*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_EXTERNALS_H
#define GPUATOMIC_LIB_COMPILER_LLVM_EXTERNALS_H

#include "Compiler/LLVM/Input.h"

namespace gpuatomic {

/// The place where each external function or variable is first used. Nothing is
/// linked to compiled code, so one that is left at the end is an error there.
class Externals {
public:
  explicit Externals(LLVMInput &input);

  /// Takes a module that has libdevice linked in.
  mlir::LogicalResult checkForPTX() const;
  /// Only the back end knows which names are built-ins, so this takes its
  /// output.
  mlir::LogicalResult checkImports(llvm::ArrayRef<uint32_t> spirv) const;

private:
  mlir::LogicalResult check(llvm::ArrayRef<llvm::StringRef> unresolved) const;

  LLVMInput &input;
  llvm::StringMap<mlir::Location> firstUses;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_EXTERNALS_H
