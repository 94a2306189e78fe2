//===- peers.cu - Plain CUDA and CUB on the benchmark workloads -----------===//
//
// A shared library for contestants.py. Each peer takes the arrays of the MLIR
// kernel that it is compared with, in the same order; the first is the output.
//
//===----------------------------------------------------------------------===//

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

/// A dense array in host memory.
struct HostArray {
  void *data;
  size_t bytes;
  size_t elements;
  size_t lastDimension;
};

namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess)
    throw std::runtime_error(cudaGetErrorString(status));
}

using Memory = std::shared_ptr<void>;

Memory allocate(size_t bytes) {
  void *pointer = nullptr;
  check(cudaMalloc(&pointer, bytes));
  return Memory(pointer, cudaFree);
}

struct DeviceArray {
  template <typename T>
  T *as() const {
    return static_cast<T *>(memory.get());
  }

  Memory memory;
  size_t elements;
  size_t lastDimension;
};

using Arrays = std::vector<DeviceArray>;
/// Queues one run on the default stream.
using Run = std::function<void()>;

constexpr unsigned blockSize = 256;

template <typename Body>
__global__ void forEach(size_t count, Body body) {
  size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < count)
    body(i);
}

template <typename Body>
Run oneThreadEach(size_t count, Body body) {
  unsigned blocks = (count + blockSize - 1) / blockSize;
  return [=] { forEach<<<blocks, blockSize>>>(count, body); };
}

/// Gives a CUB algorithm its temporary storage ahead of the timed runs.
template <typename Algorithm>
Run withStorage(Algorithm algorithm) {
  size_t bytes = 0;
  check(algorithm(nullptr, bytes));
  return [=, storage = allocate(bytes)]() mutable {
    check(algorithm(storage.get(), bytes));
  };
}

template <typename T>
Run plainSum(const Arrays &arrays) {
  T *total = arrays[0].as<T>();
  const T *values = arrays[1].as<T>();
  return oneThreadEach(arrays[1].elements, [=] __device__(size_t i) {
    atomicAdd(total, values[i]);
  });
}

template <typename T>
Run cubSum(const Arrays &arrays) {
  return withStorage([=](void *storage, size_t &bytes) {
    return cub::DeviceReduce::Sum(storage, bytes, arrays[1].as<const T>(),
                                  arrays[0].as<T>(), int(arrays[1].elements));
  });
}

Run plainHistogram(const Arrays &arrays) {
  int *bins = arrays[0].as<int>();
  const int *keys = arrays[1].as<int>();
  return oneThreadEach(arrays[1].elements, [=] __device__(size_t i) {
    atomicAdd(bins + keys[i], 1);
  });
}

Run cubHistogram(const Arrays &arrays) {
  int bins = arrays[0].elements;
  return withStorage([=](void *storage, size_t &bytes) {
    return cub::DeviceHistogram::HistogramEven(
        storage, bytes, arrays[1].as<const int>(), arrays[0].as<int>(),
        bins + 1, 0, bins, int(arrays[1].elements));
  });
}

template <typename T>
Run plainScatter(const Arrays &arrays) {
  T *out = arrays[0].as<T>();
  const int *keys = arrays[1].as<int>();
  const T *values = arrays[2].as<T>();
  return oneThreadEach(arrays[2].elements, [=] __device__(size_t i) {
    atomicAdd(out + keys[i], values[i]);
  });
}

Run loopScatter(const Arrays &arrays) {
  int *out = arrays[0].as<int>();
  const int *keys = arrays[1].as<int>();
  const float *values = arrays[2].as<float>();
  return oneThreadEach(arrays[2].elements, [=] __device__(size_t i) {
    int *cell = out + keys[i];
    float value = values[i];
    int seen = *static_cast<volatile int *>(cell), assumed;
    do {
      assumed = seen;
      seen = atomicCAS(cell, assumed,
                       __float_as_int(__int_as_float(assumed) + value));
    } while (seen != assumed);
  });
}

/// The width is a constant here, which spares this peer a division.
template <typename T>
Run plainRows(const Arrays &arrays) {
  constexpr size_t width = 128;
  if (arrays[0].lastDimension != width)
    throw std::runtime_error("the rows must have 128 elements");
  T *out = arrays[0].as<T>();
  const int *keys = arrays[1].as<int>();
  const T *values = arrays[2].as<T>();
  return oneThreadEach(arrays[2].elements, [=] __device__(size_t i) {
    atomicAdd(out + keys[i / width] * width + i % width, values[i]);
  });
}

/// Consecutive threads take consecutive rows, as in half-accumulate.mlir.
Run plainHalfAccumulate(const Arrays &arrays) {
  __half *out = arrays[0].as<__half>();
  const __half *a = arrays[1].as<__half>();
  size_t side = arrays[1].lastDimension;
  return oneThreadEach(arrays[1].elements, [=] __device__(size_t thread) {
    size_t i = thread % side, j = thread / side;
    __half value = a[i * side + j];
    for (size_t k = 0; k < side; ++k)
      atomicAdd(out + i * side + k, value);
  });
}

Run findPeer(const std::string &name, const Arrays &arrays) {
  static const std::map<std::string, Run (*)(const Arrays &)> peers = {
      {"atomicAdd/sum_f32", plainSum<float>},
      {"atomicAdd/sum_f64", plainSum<double>},
      {"atomicAdd/histogram", plainHistogram},
      {"atomicAdd/scatter_f32", plainScatter<float>},
      {"atomicAdd/scatter_f64", plainScatter<double>},
      {"atomicAdd/rows_f16", plainRows<__half>},
      {"atomicAdd/rows_bf16", plainRows<__nv_bfloat16>},
      {"atomicAdd/rows_f32", plainRows<float>},
      {"atomicAdd/half_accumulate", plainHalfAccumulate},
      {"atomicCAS/scatter_f32", loopScatter},
      {"CUB/sum_f32", cubSum<float>},
      {"CUB/sum_f64", cubSum<double>},
      {"CUB/histogram", cubHistogram},
  };
  auto found = peers.find(name);
  if (found == peers.end())
    throw std::runtime_error("there is no peer named " + name);
  return found->second(arrays);
}

using Event = std::unique_ptr<CUevent_st, decltype(&cudaEventDestroy)>;

Event makeEvent() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event));
  return Event(event, cudaEventDestroy);
}

void upload(const DeviceArray &to, const HostArray &from) {
  check(cudaMemcpy(to.memory.get(), from.data, from.bytes,
                   cudaMemcpyHostToDevice));
  check(cudaDeviceSynchronize());
}

/// Keeps the device busy while the host queues the work to be timed.
__global__ void spin(long long cycles) {
  for (long long start = clock64(); clock64() - start < cycles;)
    ;
}

/// Times as `atomic-run --repeat` does: a warm-up, then the median of runs
/// that each start with the output restored.
float timeRuns(const Run &run, const DeviceArray &output,
               const HostArray &firstValue, unsigned repeats) {
  Event start = makeEvent(), stop = makeEvent();
  std::vector<float> times(repeats);
  run();
  for (float &time : times) {
    upload(output, firstValue);
    spin<<<1, 1>>>(200000);
    check(cudaEventRecord(start.get()));
    run();
    check(cudaEventRecord(stop.get()));
    check(cudaGetLastError());
    check(cudaEventSynchronize(stop.get()));
    check(cudaEventElapsedTime(&time, start.get(), stop.get()));
  }
  std::sort(times.begin(), times.end());
  return times[repeats / 2];
}

} // namespace

/// Runs a peer and overwrites the first array with its result. Returns null,
/// or a message that lasts until the next call.
extern "C" const char *timePeer(const char *name, const HostArray *hostArrays,
                                unsigned count, unsigned repeats,
                                float *milliseconds) {
  static std::string message;
  try {
    Arrays arrays;
    for (unsigned k = 0; k < count; ++k) {
      const HostArray &host = hostArrays[k];
      arrays.push_back(
          {allocate(host.bytes), host.elements, host.lastDimension});
      upload(arrays.back(), host);
    }
    const HostArray &output = hostArrays[0];
    *milliseconds =
        timeRuns(findPeer(name, arrays), arrays[0], output, repeats);
    check(cudaMemcpy(output.data, arrays[0].memory.get(), output.bytes,
                     cudaMemcpyDeviceToHost));
    return nullptr;
  } catch (const std::exception &error) {
    message = error.what();
    return message.c_str();
  }
}
