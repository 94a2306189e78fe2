// What the CUDA examples use of the toolkit's headers, for a machine that lacks
// them. Each function is the built-in that clang's own headers make of it.

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))

#include <__clang_cuda_builtin_vars.h>

inline __device__ unsigned atomicAdd(unsigned *cell, unsigned value) {
  return __nvvm_atom_add_gen_i((int *)cell, value);
}

inline __device__ unsigned atomicAdd_block(unsigned *cell, unsigned value) {
  return __nvvm_atom_cta_add_gen_i((int *)cell, value);
}

inline __device__ unsigned long long atomicAdd(unsigned long long *cell,
                                               unsigned long long value) {
  return __nvvm_atom_add_gen_ll((long long *)cell, value);
}

inline __device__ double atomicAdd(double *cell, double value) {
  return __nvvm_atom_add_gen_d(cell, value);
}
