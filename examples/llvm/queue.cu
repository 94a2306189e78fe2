// Each thread pushes one item, then pops the oldest if that one is ready. An
// item is written with a plain store, and its flag releases it. No thread waits
// for another, so some items may be left.

__global__ void queue(unsigned *popped, unsigned *items, unsigned *ready,
                      unsigned *head, unsigned *tail) {
  unsigned slot = __atomic_fetch_add(tail, 1, __ATOMIC_RELAXED);
  items[slot] = blockIdx.x * blockDim.x + threadIdx.x + 1;
  __atomic_store_n(&ready[slot], 1, __ATOMIC_RELEASE);

  unsigned oldest = __atomic_load_n(head, __ATOMIC_RELAXED);
  while (__atomic_load_n(&ready[oldest], __ATOMIC_ACQUIRE)) {
    if (__atomic_compare_exchange_n(head, &oldest, oldest + 1, /*weak=*/true,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
      popped[oldest] = items[oldest];
      return;
    }
  }
}
