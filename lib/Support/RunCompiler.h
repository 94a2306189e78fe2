//===- RunCompiler.h - Calling the compiler from another tool ---*- C++ -*-===//

#ifndef GPUATOMIC_LIB_SUPPORT_RUNCOMPILER_H
#define GPUATOMIC_LIB_SUPPORT_RUNCOMPILER_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace gpuatomic {

struct CompilerResult {
  /// False if the compiler refused its input.
  bool succeeded = false;
  std::string output;
  /// Its errors, warnings and remarks.
  std::string diagnostics;
};

/// The path of the compiler, which need not exist: GPUATOMIC_COMPILER, or else
/// beside this program, or in the `bin` beside the `lib` of this library.
std::string findCompiler();

/// Runs `atomic-compile -o - ARGUMENTS` with `input` as its standard input. An
/// error means that it gave no verdict. Several threads may call this at once.
llvm::Expected<CompilerResult>
runCompiler(llvm::ArrayRef<std::string> arguments, llvm::StringRef input = "");

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_SUPPORT_RUNCOMPILER_H
