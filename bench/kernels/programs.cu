// Kernels as CUDA programs have them: bare pointers, no `restrict`, and no
// size that a compiler could see.

#define KERNEL extern "C" __global__ void

using Count = unsigned long long;

static __device__ int globalId() {
  return blockIdx.x * blockDim.x + threadIdx.x;
}

// Three sums and a count for each of a few groups.
KERNEL groupby(double *sums, Count *counts, const int *groups,
               const double *prices, const double *discounts, int n) {
  int row = globalId();
  if (row >= n)
    return;
  int group = groups[row];
  atomicAdd(&sums[3 * group], prices[row]);
  atomicAdd(&sums[3 * group + 1], prices[row] * (1 - discounts[row]));
  atomicAdd(&sums[3 * group + 2], discounts[row]);
  atomicAdd(&counts[group], 1ULL);
}

// Each edge pushes a share of its source's rank.
KERNEL pagerank(float *ranks, const int *sources, const int *targets,
                const float *shares, int n) {
  int edge = globalId();
  if (edge < n)
    atomicAdd(&ranks[targets[edge]], shares[sources[edge]]);
}

KERNEL dot(double *total, const double *x, const double *y, int n) {
  for (int i = globalId(); i < n; i += gridDim.x * blockDim.x)
    atomicAdd(total, x[i] * y[i]);
}

// Each particle walks through a slab until it leaks or is absorbed.
KERNEL transport(double *flux, Count *events, const double *weights, int cells,
                 int n) {
  int particle = globalId();
  if (particle >= n)
    return;
  unsigned state = particle * 2654435761U + 1;
  int cell = particle % cells;
  while (true) {
    state = state * 1664525U + 1013904223U;
    atomicAdd(&flux[cell], weights[cell] * (state >> 29));
    atomicAdd(&events[0], 1ULL);
    if ((state >> 8 & 31) == 0) {
      atomicAdd(&events[1], 1ULL);
      break;
    }
    cell += int(state >> 16 & 15) - 7;
    if (cell < 0 || cell >= cells) {
      atomicAdd(&events[2], 1ULL);
      break;
    }
  }
}

KERNEL joint(int *bins, const unsigned char *first, const unsigned char *second,
             int width, int height) {
  int x = globalId(), y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height)
    atomicAdd(&bins[256 * first[y * width + x] + second[y * width + x]], 1);
}

// Column sums, with a block for each row and a thread for each column.
KERNEL columns(float *sums, const float *matrix) {
  atomicAdd(&sums[threadIdx.x], matrix[globalId()]);
}

// The same, for rows of any length.
KERNEL wide_columns(float *sums, const float *matrix, int width) {
  for (int column = threadIdx.x; column < width; column += blockDim.x)
    atomicAdd(&sums[column], matrix[size_t(blockIdx.x) * width + column]);
}

// A histogram that its author has tuned already. It needs 256 threads a block.
KERNEL staged(int *bins, const int *keys, int n) {
  __shared__ int counts[256];
  counts[threadIdx.x] = 0;
  __syncthreads();
  for (int i = globalId(); i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&counts[keys[i]], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]);
}

// With uniform keys and many cells, there is nothing to gain.
KERNEL degrees(int *counts, const int *targets, int n) {
  int edge = globalId();
  if (edge < n)
    atomicAdd(&counts[targets[edge]], 1);
}

// Keeps the device busy while the host queues what is to be timed.
KERNEL spin() {
  for (long long start = clock64(); clock64() - start < 400000;)
    continue;
}
