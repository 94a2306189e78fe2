//===- Guard.h - An exit status of 0 or 1, whatever happens -----*- C++ -*-===//

#ifndef GPUATOMIC_LIB_SUPPORT_GUARD_H
#define GPUATOMIC_LIB_SUPPORT_GUARD_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"

namespace gpuatomic {

/// Runs the body of a tool in a child process, and returns 0 or 1 for `main`.
/// A signal, or a library that ends the process, becomes a message and 1. No
/// handler could do this: drivers install their own, and some call `exit`.
///
/// Call it before any thread starts. With GPUATOMIC_NO_GUARD set, as for a
/// debugger, the body runs in this process.
int runGuarded(llvm::StringRef tool, llvm::function_ref<int()> body);

/// Says what the body is doing, such as `running kernel 'sum'`, for the message
/// about a sudden end. While it is not empty, a call to `exit` is such an end.
void setActivity(const llvm::Twine &activity);

/// Prints `TOOL: error: MESSAGE` if there is an error. Returns the exit status.
int reportError(llvm::StringRef tool, llvm::Error error);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_SUPPORT_GUARD_H
