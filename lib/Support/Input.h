//===- Input.h - Reading files within a limit -------------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_SUPPORT_INPUT_H
#define GPUATOMIC_LIB_SUPPORT_INPUT_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace gpuatomic {

/// The largest source file or bundle that a tool reads.
inline constexpr uint64_t maxInputBytes = uint64_t(256) << 20;

/// Reads a file, a pipe, or standard input for `-`. Refuses more than `limit`
/// bytes without reading the rest.
llvm::Expected<std::string> readFile(llvm::StringRef path,
                                     uint64_t limit = maxInputBytes);

/// Drops a byte-order mark, and turns text with a UTF-16 mark into UTF-8.
/// Anything else, binary formats too, comes back unchanged.
std::string decodeText(std::string bytes);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_SUPPORT_INPUT_H
