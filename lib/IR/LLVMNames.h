//===- LLVMNames.h - LLVM's names for kinds and scopes ----------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_IR_LLVMNAMES_H
#define GPUATOMIC_LIB_IR_LLVMNAMES_H

#include "gpuatomic/IR/Dialect.h"

namespace gpuatomic {

/// The kind of an `atomicrmw` operation, such as `umax`.
std::optional<Kind> readLLVMKind(llvm::StringRef name);

/// Front ends mix the names of SPIR-V, OpenCL, NVPTX and AMDGPU. A scope that
/// the dialect lacks takes the next wider one.
llvm::Expected<Scope> readSyncScope(llvm::StringRef name);

/// Refuses an atomic that is not aligned to its size.
llvm::Error checkAtomicAlignment(uint64_t bytes, uint64_t alignment);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_IR_LLVMNAMES_H
