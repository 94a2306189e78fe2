//===- Parameters.h - The values that a launch passes -----------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_IR_PARAMETERS_H
#define GPUATOMIC_LIB_COMPILER_LLVM_IR_PARAMETERS_H

#include "llvm/IR/Instructions.h"

namespace gpuatomic {

/// As many scalars as the smallest room for arguments holds.
inline constexpr size_t maxParameters = 1024;

/// One scalar or pointer in an argument.
struct ArgumentField {
  llvm::Argument *argument;
  llvm::Type *type;
  uint64_t offset;
};

/// Tells whether an argument is a struct or an array, in either of its forms.
/// An i128 counts as its two halves.
bool isAggregate(const llvm::Argument &argument);
llvm::Type *getPassedType(const llvm::Argument &argument);

/// The fields of all arguments that have a size, in order. It stops soon after
/// `maxParameters`.
llvm::SmallVector<ArgumentField> getFields(llvm::Function &kernel);

/// Tells whether a function only loads from its `byval` argument.
bool isOnlyLoaded(const llvm::Argument &argument);

/// The field that `value` reads from an aggregate argument, at a constant
/// offset. For a `byval` one, the caller must check `isOnlyLoaded`.
std::optional<ArgumentField> getReadField(llvm::Value *value);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_IR_PARAMETERS_H
