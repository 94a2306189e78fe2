//===- Prepare.h - Compiling the cases --------------------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_CHECK_PREPARE_H
#define GPUATOMIC_LIB_CHECK_PREPARE_H

#include "Check/Suite.h"

namespace gpuatomic::check {

/// Packs the cases into modules and compiles those with `atomic-compile`. A
/// case that does not compile is dropped; an error means that the compiler
/// cannot be used at all.
llvm::Expected<Suite> prepare(llvm::ArrayRef<Case> cases, const Target &target,
                              Language language, unsigned jobs);

/// Writes each module's source, and its SPIR-V or PTX, into a folder.
llvm::Error dump(const Suite &suite, llvm::StringRef folder);

} // namespace gpuatomic::check

#endif // GPUATOMIC_LIB_CHECK_PREPARE_H
