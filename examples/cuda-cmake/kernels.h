#ifndef TALLIES_KERNELS_H
#define TALLIES_KERNELS_H

#include <vector>

/// A result, and the time of the kernel that made it.
template <typename T>
struct Timed {
  std::vector<T> values;
  float milliseconds;
};

Timed<double> sumByGroup(const std::vector<int> &groups,
                         const std::vector<double> &prices, int groupCount);
Timed<double> dotProduct(const std::vector<double> &a,
                         const std::vector<double> &b);
Timed<float> findMaximum(const std::vector<float> &values);

#endif // TALLIES_KERNELS_H
