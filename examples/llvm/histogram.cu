// Counts bytes in shared memory, then adds each block's counts to the result.

constexpr unsigned binCount = 256;

__global__ void histogram(unsigned *bins, const unsigned char *bytes,
                          unsigned n) {
  __shared__ unsigned counts[binCount];
  for (unsigned bin = threadIdx.x; bin < binCount; bin += blockDim.x)
    counts[bin] = 0;
  __syncthreads();

  unsigned first = blockIdx.x * blockDim.x + threadIdx.x;
  for (unsigned i = first; i < n; i += gridDim.x * blockDim.x)
    atomicAdd_block(&counts[bytes[i]], 1U);
  __syncthreads();

  for (unsigned bin = threadIdx.x; bin < binCount; bin += blockDim.x)
    atomicAdd(&bins[bin], counts[bin]);
}
