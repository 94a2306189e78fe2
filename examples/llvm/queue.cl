// Each thread pushes one item, then pops the oldest if that one is ready. An item
// is written with a plain store, and its flag releases it. No thread waits for
// another, so some items may be left.

kernel void queue(global uint *popped, global uint *items,
                  global atomic_uint *ready, global atomic_uint *head,
                  global atomic_uint *tail) {
  uint slot = atomic_fetch_add_explicit(tail, 1, memory_order_relaxed);
  items[slot] = get_global_id(0) + 1;
  atomic_store_explicit(&ready[slot], 1, memory_order_release);

  uint oldest = atomic_load_explicit(head, memory_order_relaxed);
  while (atomic_load_explicit(&ready[oldest], memory_order_acquire)) {
    if (atomic_compare_exchange_weak_explicit(head, &oldest, oldest + 1,
                                              memory_order_relaxed,
                                              memory_order_relaxed)) {
      popped[oldest] = items[oldest];
      return;
    }
  }
}
