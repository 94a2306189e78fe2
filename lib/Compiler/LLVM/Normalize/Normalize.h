//===- Normalize.h - Atomics as people write them ---------------*- C++ -*-===//
//
// These rewrites stay in LLVM IR. They leave each atomic in a form that
// `matchSite` knows.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_NORMALIZE_NORMALIZE_H
#define GPUATOMIC_LIB_COMPILER_LLVM_NORMALIZE_NORMALIZE_H

#include "Compiler/LLVM/IR/Site.h"

namespace gpuatomic {

/// Told of each instruction that takes the place of another, which still
/// exists, so that messages can name the old one's line.
using NoteReplacement =
    llvm::function_ref<void(llvm::Instruction &from, llvm::Instruction &to)>;

/// Marks the atomics of CUDA's `atomicAdd` and its kin, which clang writes as
/// seq_cst, and notes the signs that it loses. It knows them by the functions
/// of clang's headers, so it must run before inlining. Their order stays for
/// now, which keeps LLVM from moving other accesses across them.
void markCUDAAtomics(llvm::Module &module);

/// Makes the marked atomics relaxed, at device scope. With `takeAll`, so too
/// each that may be one of CUDA's. Otherwise gives the first of those, if the
/// module came from CUDA.
llvm::Instruction *relaxCUDAAtomics(llvm::Module &module, bool takeAll);

/// Turns the `__atomic_*` calls that take a size into those that have it in
/// their names.
void specializeLibraryCalls(llvm::Function &function, NoteReplacement note);

/// Turns inline PTX with atomics into instructions, where all of its text is
/// understood. Tells whether there was any.
bool raiseInlinePTX(llvm::Function &function, NoteReplacement note);

/// Turns each compare-exchange loop that computes a function of one cell into
/// an `atomicrmw` or an update. Tells whether there was any.
bool raiseRetryLoops(llvm::Function &function, NoteReplacement note);

/// Does the last three for every function, and then lets the vector atomics go
/// element by element where nothing in the module can tell.
void normalizeAtomics(llvm::Module &module, const Target &target,
                      NoteReplacement note);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_NORMALIZE_NORMALIZE_H
