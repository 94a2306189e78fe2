//===- PTXSyntax.h - The statements of inline PTX ---------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_NORMALIZE_PTXSYNTAX_H
#define GPUATOMIC_LIB_COMPILER_LLVM_NORMALIZE_PTXSYNTAX_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <vector>

namespace gpuatomic {

/// Such as `@!p atom.global.add.v2.f32 {$0, $1}, [$2 + 8], {$3, $4}`.
struct PTXStatement {
  /// Removes a modifier, and tells whether it was there.
  bool take(llvm::StringRef modifier);

  /// The predicate, if it has one.
  llvm::StringRef guard;
  bool isGuardNegated = false;
  /// A declaration has the opcode `reg`.
  llvm::StringRef opcode;
  llvm::SmallVector<llvm::StringRef> modifiers;
  /// Each is one word, the words in braces, or an address with its brackets.
  llvm::SmallVector<llvm::SmallVector<llvm::StringRef, 2>> operands;
};

/// Drops comments and the braces of scopes. The statements point into `text`.
std::optional<std::vector<PTXStatement>> parsePTX(llvm::StringRef text);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_NORMALIZE_PTXSYNTAX_H
