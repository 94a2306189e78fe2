//===- Versions.h - Writing IR that an older LLVM reads ---------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_VERSIONS_VERSIONS_H
#define GPUATOMIC_LIB_COMPILER_LLVM_VERSIONS_VERSIONS_H

#include "llvm/IR/Module.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace gpuatomic {

inline constexpr unsigned oldestLLVM = 15;

/// The LLVM that wrote `source`, which was read as `module`, or 0 if nothing
/// shows that. If it only shows that the LLVM was an older one, this gives the
/// oldest, whose IR all later ones read.
unsigned findLLVMVersion(llvm::MemoryBufferRef source,
                         const llvm::Module &module);

/// Leaves the module fit only for this printing. Debug information that may
/// have newer fields than `version` knows is cut down to line tables.
std::string printForLLVM(llvm::Module &module, unsigned version,
                         unsigned sourceVersion);

// The parts of that. They leave a module that the verifier would refuse.
void downgradeIntrinsics(llvm::Module &module, unsigned version);
void downgradeKernelAttributes(llvm::Module &module, unsigned version);
void downgradeAttributes(llvm::Module &module, unsigned version);

/// An attribute that this LLVM no longer has is held as a string with this
/// prefix until it is printed.
inline constexpr llvm::StringLiteral oldAttributePrefix = "gpuatomic.old.";

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_VERSIONS_VERSIONS_H
