// Each particle leaves half of its energy in every cell that it crosses, until
// it has less than 1. A cell tallies the energy in f64, and the visits in 64
// bits.

__global__ void particles(double *deposits, unsigned long long *visits,
                          const double *energies, unsigned n, unsigned cells) {
  unsigned particle = blockIdx.x * blockDim.x + threadIdx.x;
  if (particle >= n)
    return;
  unsigned cell = particle % cells;
  for (double energy = energies[particle]; energy >= 1; energy /= 2) {
    atomicAdd(&deposits[cell], energy / 2);
    atomicAdd(&visits[cell], 1ULL);
    cell = (5 * cell + 1) % cells;
  }
}
