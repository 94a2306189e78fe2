//===- ArgumentText.h - The forms of --arg, --grid and --block --*- C++ -*-===//

#ifndef GPUATOMIC_TOOLS_ATOMIC_RUN_ARGUMENTTEXT_H
#define GPUATOMIC_TOOLS_ATOMIC_RUN_ARGUMENTTEXT_H

#include "Array.h"

#include <array>
#include <variant>

namespace gpuatomic::run {

/// `@PATH`
struct FileArgument {
  std::string path;
};

/// `%BASE+OFFSET:SHAPE`: an array in the memory of an earlier argument.
struct ViewArgument {
  unsigned base = 0;
  /// In elements of the view's own type.
  uint64_t offset = 0;
  ElementType type;
  Shape sizes;
};

/// `local=BYTES`
struct LocalArgument {
  uint64_t bytes = 0;
};

using ParsedArgument =
    std::variant<Array, FileArgument, ViewArgument, LocalArgument>;

llvm::Expected<ParsedArgument> parseArgument(llvm::StringRef text);

/// Reads `X[,Y[,Z]]`.
llvm::Expected<std::array<uint64_t, 3>> parseExtent(llvm::StringRef text);

} // namespace gpuatomic::run

#endif // GPUATOMIC_TOOLS_ATOMIC_RUN_ARGUMENTTEXT_H
