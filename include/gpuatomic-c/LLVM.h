//===- LLVM.h - From one module of LLVM IR to another -------------*- C -*-===//
//
// These are in the library GPUAtomicLLVM, for a compiler that calls this one in
// its own process. They start no process or thread, install no handler, and may
// run on several threads at once. Modules cross as bytes, so the caller's LLVM
// can be of any version.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_C_LLVM_H
#define GPUATOMIC_C_LLVM_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct GPUAtomicTransformResult {
  /// The new module, or NULL after an error. A zero follows its `size` bytes.
  const char *module;
  size_t size;
  /// The errors, warnings and remarks.
  const char *log;
} GPUAtomicTransformResult;

/// Does what `atomic-compile --emit llvm` does, to text or bitcode. The result
/// is bitcode if the input is and its LLVM reads this one's, and otherwise
/// text. A module for a host comes back as it is.
///
/// `flags` are those of `atomic-compile`, but for `--kernel`, `--emit` and
/// `--reproducible`. They end with NULL; the list itself may be NULL.
/// `--target` is for a module that names no chip.
const GPUAtomicTransformResult *
gpuatomicTransformModule(const void *module, size_t size,
                         const char *const *flags);
void gpuatomicTransformResultDestroy(const GPUAtomicTransformResult *result);

#ifdef __cplusplus
}
#endif

#endif // GPUATOMIC_C_LLVM_H
