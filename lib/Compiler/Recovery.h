//===- Recovery.h - Outliving a fatal error in LLVM -------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_RECOVERY_H
#define GPUATOMIC_LIB_COMPILER_RECOVERY_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace gpuatomic {

/// Runs `body`, and gives an error if LLVM reports a fatal one or crashes. The
/// body is then abandoned, so what it owns leaks and must not be used. LLVM has
/// one handler for the process, so bodies run one at a time.
llvm::Error runRecoverably(llvm::function_ref<void()> body);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_RECOVERY_H
