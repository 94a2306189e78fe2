//===- EntryPoint.h - Cutting a module down to one entry point --*- C++ -*-===//

#ifndef GPUATOMIC_LIB_RUNTIME_MODULES_ENTRYPOINT_H
#define GPUATOMIC_LIB_RUNTIME_MODULES_ENTRYPOINT_H

#include "Runtime/Modules/SPIRVModule.h"

namespace gpuatomic::detail {

/// Drops the other entry points, and the functions and variables that only they
/// use. The limit on workgroup memory may be held against all the variables of
/// a module, as the validation layer holds it, and a driver need not read a
/// large module again for each pipeline.
///
/// Returns nothing if an entry point is missing.
std::vector<uint32_t> extractEntryPoints(const SPIRVModule &module,
                                         llvm::ArrayRef<llvm::StringRef> names);

/// Tells whether the entry points do the same in modules of their own. They do
/// not if they share a variable in global memory that one of them may change.
bool canSeparateEntryPoints(const SPIRVModule &module);

} // namespace gpuatomic::detail

#endif // GPUATOMIC_LIB_RUNTIME_MODULES_ENTRYPOINT_H
