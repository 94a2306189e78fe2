//===- Recovery.cpp - Outliving a fatal error in LLVM ---------------------===//

#include "Compiler/Recovery.h"

#include "Support/Error.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/ErrorHandling.h"

#include <mutex>

using namespace llvm;

static void handleFatalError(void *message, const char *reason, bool) {
  // Another thread of the process has no context, and ends as it would have.
  CrashRecoveryContext *recovery = CrashRecoveryContext::GetCurrent();
  if (!recovery) {
    errs() << "LLVM ERROR: " << reason << '\n';
    return;
  }
  *static_cast<std::string *>(message) = StringRef(reason).trim().str();
  recovery->HandleExit(1);
}

Error gpuatomic::runRecoverably(function_ref<void()> body) {
  static std::mutex mutex;
  std::lock_guard<std::mutex> lock(mutex);
  std::string message = "it crashed";
  ScopedFatalErrorHandler handler(handleFatalError, &message);
  CrashRecoveryContext::Enable();
  bool hasFinished = CrashRecoveryContext().RunSafely(body);
  CrashRecoveryContext::Disable();
  if (hasFinished)
    return Error::success();
  return makeError("LLVM cannot compile this module: " + message);
}
