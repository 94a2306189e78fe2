// Each particle leaves half of its energy in every cell that it crosses, until
// it has less than 1. A cell tallies the energy in f64, and the visits in 64 bits.

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

kernel void particles(global atomic_double *deposits, global ulong *visits,
                      global const double *energies, uint n, uint cells) {
  uint particle = get_global_id(0);
  if (particle >= n)
    return;
  uint cell = particle % cells;
  for (double energy = energies[particle]; energy >= 1; energy /= 2) {
    atomic_fetch_add_explicit(&deposits[cell], energy / 2, memory_order_relaxed);
    atom_inc(&visits[cell]);
    cell = (5 * cell + 1) % cells;
  }
}
