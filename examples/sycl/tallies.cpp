// Tallies of int, float and double, in local memory and then in global memory.
//
//   atomic-cc --reassociate icpx -fsycl -O2 tallies.cpp -o tallies

#include <cstdio>
#include <sycl/sycl.hpp>

constexpr size_t count = 1 << 18, groupSize = 64, cells = 8;

template <typename T, sycl::memory_scope Scope,
          sycl::access::address_space Space>
using Relaxed = sycl::atomic_ref<T, sycl::memory_order::relaxed, Scope, Space>;

template <typename T>
using InGroup = Relaxed<T, sycl::memory_scope::work_group,
                        sycl::access::address_space::local_space>;
template <typename T>
using OnDevice = Relaxed<T, sycl::memory_scope::device,
                         sycl::access::address_space::global_space>;

template <typename T>
class Staged;
template <typename T>
class Direct;

template <typename T>
static bool tally(sycl::queue &queue, const char *name) {
  // The staged sums, the direct ones, and the maximum.
  T *out = sycl::malloc_shared<T>(2 * cells + 1, queue);
  std::fill(out, out + 2 * cells + 1, T());
  sycl::nd_range<1> range(count, groupSize);

  queue.submit([&](sycl::handler &handler) {
    sycl::local_accessor<T> own(cells, handler);
    handler.parallel_for<Staged<T>>(range, [=](sycl::nd_item<1> item) {
      size_t i = item.get_global_id(0), thread = item.get_local_id(0);
      if (thread < cells)
        own[thread] = 0;
      sycl::group_barrier(item.get_group());
      InGroup<T>(own[i * i % cells]).fetch_add(T(i % 5));
      sycl::group_barrier(item.get_group());
      if (thread < cells)
        OnDevice<T>(out[thread]).fetch_add(own[thread]);
    });
  });
  queue.parallel_for<Direct<T>>(range, [=](sycl::nd_item<1> item) {
    size_t i = item.get_global_id(0);
    OnDevice<T>(out[cells + i * i % cells]).fetch_add(T(i % 5));
    OnDevice<T>(out[2 * cells]).fetch_max(T(i % 1001));
  });
  queue.wait_and_throw();

  T expected[cells] = {};
  for (size_t i = 0; i < count; ++i)
    expected[i * i % cells] += T(i % 5);
  bool isRight = std::equal(expected, expected + cells, out) &&
                 std::equal(expected, expected + cells, out + cells) &&
                 out[2 * cells] == 1000;
  std::printf("%s: %s\n", name, isRight ? "right" : "WRONG");
  sycl::free(out, queue);
  return isRight;
}

int main() {
  sycl::queue queue;
  bool isRight = tally<int>(queue, "int");
  isRight &= tally<float>(queue, "float");
  isRight &= tally<double>(queue, "double");
  return isRight ? 0 : 1;
}
