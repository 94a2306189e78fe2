//===- Support.h - Errors and types of the C interface ------------*- C -*-===//
//
// The rules of the whole interface:
//
// - A function that can fail returns an error, or NULL if it succeeded. The
//   caller destroys the error. A failed call leaves its results unwritten.
// - The caller owns each handle that it is given through a `**` parameter, and
//   may destroy handles in any order. Destroying NULL does nothing.
// - Strings end with a zero byte. One that a `Get` function gives lives as long
//   as its handle. No function keeps a pointer that it is passed.
// - No pointer may be NULL unless its comment says so.
// - Several threads may use one handle at once.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_C_SUPPORT_H
#define GPUATOMIC_C_SUPPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// An element type: one of the constants below.
typedef int32_t GPUAtomicType;
enum {
  GPUAtomicI1,
  GPUAtomicI8,
  GPUAtomicI16,
  GPUAtomicI32,
  GPUAtomicI64,
  GPUAtomicF16,
  GPUAtomicBF16,
  GPUAtomicF32,
  GPUAtomicF64,
  GPUAtomicComplexF32,
  GPUAtomicComplexF64,
};

/// The library's version, such as `0.1.0`.
const char *gpuatomicGetVersion(void);

typedef struct GPUAtomicError GPUAtomicError;

/// A compiler's message starts with `FILE:LINE:COLUMN: error:`.
const char *gpuatomicErrorGetMessage(const GPUAtomicError *error);
void gpuatomicErrorDestroy(GPUAtomicError *error);

#ifdef __cplusplus
}
#endif

#endif // GPUATOMIC_C_SUPPORT_H
