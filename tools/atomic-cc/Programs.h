//===- Programs.h - Running the user's programs -----------------*- C++ -*-===//

#ifndef GPUATOMIC_TOOLS_ATOMIC_CC_PROGRAMS_H
#define GPUATOMIC_TOOLS_ATOMIC_CC_PROGRAMS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace gpuatomic::cc {

/// A program, which is looked for on the PATH, and its arguments.
using Command = std::vector<std::string>;

/// Gives what the command prints, and an error if it fails.
llvm::Expected<std::string> capture(const Command &command,
                                    llvm::StringRef input = "");

/// Becomes the command, and so returns only an error.
llvm::Error replaceProcess(const Command &command);

} // namespace gpuatomic::cc

#endif // GPUATOMIC_TOOLS_ATOMIC_CC_PROGRAMS_H
