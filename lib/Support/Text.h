//===- Text.h - Pieces of messages ------------------------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_SUPPORT_TEXT_H
#define GPUATOMIC_LIB_SUPPORT_TEXT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace gpuatomic {

/// Quotes input for a message: cut short, with control characters escaped.
std::string quote(llvm::StringRef text);

/// Such as `1 argument` or `2 arguments`.
std::string countOf(uint64_t count, llvm::StringRef noun);

/// Such as `12 bytes` or `1.5 GiB`.
std::string formatBytes(uint64_t bytes);

/// Finds the choice that differs from `name` only in case and punctuation.
std::optional<llvm::StringRef>
findSameName(llvm::StringRef name, llvm::ArrayRef<llvm::StringRef> choices);

/// The end of a message about an unknown name: `; did you mean 'x'?` if a
/// choice is near, else the first few choices.
std::string suggest(llvm::StringRef name,
                    llvm::ArrayRef<llvm::StringRef> choices);

/// The end of a message: `; the choices are a, b, c`.
std::string listChoices(llvm::ArrayRef<llvm::StringRef> choices);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_SUPPORT_TEXT_H
