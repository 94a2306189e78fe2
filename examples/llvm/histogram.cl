// Counts bytes in workgroup memory, then adds each workgroup's counts to the
// result. Its atomics are those of OpenCL C 1.2.

#define BINS 256

kernel void histogram(global uint *bins, global const uchar *bytes, uint n) {
  local uint counts[BINS];
  for (uint bin = get_local_id(0); bin < BINS; bin += get_local_size(0))
    counts[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint i = get_global_id(0); i < n; i += get_global_size(0))
    atomic_inc(&counts[bytes[i]]);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint bin = get_local_id(0); bin < BINS; bin += get_local_size(0))
    atomic_add(&bins[bin], counts[bin]);
}
