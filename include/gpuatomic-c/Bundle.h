//===- Bundle.h - Compiling, saving and inspecting kernels --------*- C -*-===//

#ifndef GPUATOMIC_C_BUNDLE_H
#define GPUATOMIC_C_BUNDLE_H

#include "gpuatomic-c/Support.h"

#ifdef __cplusplus
extern "C" {
#endif

/// What a device can do.
typedef struct GPUAtomicTarget GPUAtomicTarget;

/// Reads a preset's name, the path of a JSON file, or JSON text.
GPUAtomicError *gpuatomicTargetLoad(const char *description,
                                    GPUAtomicTarget **target);
const char *gpuatomicTargetGetJSON(const GPUAtomicTarget *target);
void gpuatomicTargetDestroy(GPUAtomicTarget *target);

/// Compiled kernels with their launch plans: the contents of a `.gab` file.
typedef struct GPUAtomicBundle GPUAtomicBundle;

/// Compiles a file of MLIR or LLVM IR. `target` is as gpuatomicTargetLoad takes
/// it. `flags` are those of `atomic-compile`, such as `--reassociate`, and end
/// with NULL; the list itself may be NULL.
///
/// The compiler runs as a child process, so its LLVM cannot clash with one in
/// the caller. It is the variable GPUATOMIC_COMPILER, or else
/// `../bin/atomic-compile` from this library. Nothing else here needs it.
GPUAtomicError *gpuatomicCompileFile(const char *path, const char *target,
                                     const char *const *flags,
                                     GPUAtomicBundle **bundle);
/// Does the same for a source in memory.
GPUAtomicError *gpuatomicCompile(const void *source, size_t size,
                                 const char *target, const char *const *flags,
                                 GPUAtomicBundle **bundle);
/// Where the compiler is looked for. The string lives until this thread calls
/// the function again.
const char *gpuatomicGetCompilerPath(void);

/// Refuses bytes that are cut, altered or of a newer format.
GPUAtomicError *gpuatomicBundleParse(const void *bytes, size_t size,
                                     GPUAtomicBundle **bundle);
/// The bytes to save. They live as long as the bundle.
const void *gpuatomicBundleGetBytes(const GPUAtomicBundle *bundle,
                                    size_t *size);
/// The compiler's warnings and remarks. Empty for a bundle that was parsed.
const char *gpuatomicBundleGetLog(const GPUAtomicBundle *bundle);
void gpuatomicBundleDestroy(GPUAtomicBundle *bundle);

enum { GPUAtomicScalar, GPUAtomicMemRef, GPUAtomicPointer, GPUAtomicLocal };

/// What a kernel takes at one position.
typedef struct GPUAtomicParameter {
  /// GPUAtomicScalar, GPUAtomicMemRef, GPUAtomicPointer or GPUAtomicLocal.
  int32_t kind;
  /// Unused for a pointer.
  GPUAtomicType type;
  size_t rank;
  /// A size or a stride of -1 is chosen at launch.
  const int64_t *sizes;
  /// In elements. NULL if the memref is dense and row-major.
  const int64_t *strides;
} GPUAtomicParameter;

typedef struct GPUAtomicKernel {
  const char *name;
  size_t parameterCount;
  const GPUAtomicParameter *parameters;
} GPUAtomicKernel;

/// What the compiler did with one atomic op of the source.
typedef struct GPUAtomicExplanation {
  const char *function;
  const char *file;
  uint32_t line;
  uint32_t column;
  /// Such as `addf f64, global`.
  const char *operation;
  /// Such as `native add`.
  const char *strategy;
  const char *message;
} GPUAtomicExplanation;

/// Both arrays live as long as the bundle.
const GPUAtomicKernel *gpuatomicBundleGetKernels(const GPUAtomicBundle *bundle,
                                                 size_t *count);
const GPUAtomicExplanation *
gpuatomicBundleGetExplanations(const GPUAtomicBundle *bundle, size_t *count);

/// Finds a kernel by name. An empty name stands for the only kernel. The kernel
/// lives as long as the bundle.
GPUAtomicError *gpuatomicBundleFindKernel(const GPUAtomicBundle *bundle,
                                          const char *name,
                                          const GPUAtomicKernel **kernel);

#ifdef __cplusplus
}
#endif

#endif // GPUATOMIC_C_BUNDLE_H
