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

// With uniform keys and many cells, there is nothing to gain until the cells
// overflow the cache.
KERNEL degrees(int *counts, const int *targets, int n) {
  int edge = globalId();
  if (edge < n)
    atomicAdd(&counts[targets[edge]], 1);
}

// A block is a tile of 16 by 16 pixels. Each pixel adds to the gradient of each
// of the tile's discs that covers it.
KERNEL splat(float *gradients, const int *discs, const float *centres,
             const float *errors, int count) {
  float x = threadIdx.x % 16, y = threadIdx.x / 16, error = errors[globalId()];
  for (int entry = blockIdx.x * count, k = 0; k < count; ++k, ++entry) {
    float dx = x - centres[2 * entry], dy = y - centres[2 * entry + 1];
    float depth = 64 - (dx * dx + dy * dy);
    if (depth < 0)
      continue;
    float *gradient = gradients + 6 * discs[entry], weight = error * depth;
    atomicAdd(gradient, weight * dx);
    atomicAdd(gradient + 1, weight * dy);
    atomicAdd(gradient + 2, weight * dx * dx);
    atomicAdd(gradient + 3, weight * dx * dy);
    atomicAdd(gradient + 4, weight * dy * dy);
    atomicAdd(gradient + 5, weight);
  }
}

// Each particle gives momentum and mass to 27 nodes of a grid, 72 to a side.
KERNEL p2g(float *nodes, const float *places, const float *speeds, int n) {
  int particle = globalId();
  if (particle >= n)
    return;
  const float *place = places + 3 * particle, *speed = speeds + 3 * particle;
  float x = place[0], y = place[1], z = place[2];
  int cellX = x, cellY = y, cellZ = z;
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j)
      for (int k = 0; k < 3; ++k) {
        float mass = (x - cellX + i) * (y - cellY + j) * (z - cellZ + k);
        float *node =
            nodes + 4 * (((cellX + i) * 72 + cellY + j) * 72 + cellZ + k);
        for (int axis = 0; axis < 3; ++axis)
          atomicAdd(node + axis, mass * speed[axis]);
        atomicAdd(node + 3, mass);
      }
}

// A sparse matrix, as triples that are sorted by row, times a vector.
KERNEL spmv(float *product, const int *rows, const int *columns,
            const float *entries, const float *vector, int n) {
  int entry = globalId();
  if (entry < n)
    atomicAdd(&product[rows[entry]], entries[entry] * vector[columns[entry]]);
}

// One step of a breadth-first search.
KERNEL frontier(int *length, int *queue, int *levels, const int *targets,
                int n) {
  int edge = globalId();
  if (edge < n && atomicCAS(&levels[targets[edge]], -1, 1) == -1)
    queue[atomicAdd(length, 1)] = targets[edge];
}

// Each pair of neighbours pulls on both of its particles.
KERNEL forces(double *pulls, const double *places, const int *neighbours, int n,
              int count) {
  int own = globalId();
  if (own >= n)
    return;
  for (int k = 0; k < count; ++k) {
    int other = neighbours[k * n + own];
    for (int axis = 0; axis < 3; ++axis) {
      double pull = places[3 * own + axis] - places[3 * other + axis];
      atomicAdd(&pulls[3 * own + axis], pull);
      atomicAdd(&pulls[3 * other + axis], -pull);
    }
  }
}

// Keeps the device busy while the host queues what is to be timed.
KERNEL spin() {
  for (long long start = clock64(); clock64() - start < 400000;)
    continue;
}
