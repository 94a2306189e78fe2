// The kernels of histogram.mlir and repeat.mlir, in OpenCL C.

kernel void histogram(global int *bins, global const int *keys, long n) {
  size_t i = get_global_id(0);
  if (i < n)
    atomic_inc(&bins[keys[i]]);
}

kernel void repeat(global int *total, global const int *values, long n) {
  for (size_t i = get_global_id(0); i < n; i += get_global_size(0))
    atomic_add(total, values[i]);
}
