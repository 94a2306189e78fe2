//===- Memory.cpp - CUDA allocations --------------------------------------===//

#include "Runtime/CUDA/Memory.h"

#include "Support/Text.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::detail::cuda;

namespace {
class CUDABuffer final : public Buffer {
public:
  CUDABuffer(std::shared_ptr<Context> context, uint64_t size)
      : context(std::move(context)), size(size) {}
  ~CUDABuffer() override;

  Error allocate(Placement placement);
  uint64_t getAddress() const override { return address; }
  uint64_t getSize() const override { return size; }
  Error write(uint64_t offset, const void *data, uint64_t bytes) override {
    return copy(address + offset, reinterpret_cast<uintptr_t>(data), bytes);
  }
  Error read(uint64_t offset, void *data, uint64_t bytes) override {
    return copy(reinterpret_cast<uintptr_t>(data), address + offset, bytes);
  }

private:
  Error copy(Address to, Address from, uint64_t bytes);

  std::shared_ptr<Context> context;
  uint64_t size;
  Address address = 0;
  void *hostMemory = nullptr;
};
} // namespace

CUDABuffer::~CUDABuffer() {
  if (hostMemory)
    context->releaseWhenIdle([&] { context->api.cuMemFreeHost(hostMemory); });
  else if (address)
    context->releaseWhenIdle([&] { context->api.cuMemFree(address); });
}

Error CUDABuffer::allocate(Placement placement) {
  const Functions &api = context->api;
  Result result;
  if (placement == Placement::Device) {
    result = api.cuMemAlloc(&address, size);
  } else if (placement == Placement::Shared) {
    result = api.cuMemAllocManaged(&address, size, AttachFlags::Global);
  } else {
    result =
        api.cuMemHostAlloc(&hostMemory, size, HostFlags::PortableAndMapped);
    if (result == 0)
      result = api.cuMemHostGetDevicePointer(&address, hostMemory, 0);
  }
  return api.check(result, "allocate " + formatBytes(size));
}

Error CUDABuffer::copy(Address to, Address from, uint64_t bytes) {
  return context->enter([&]() -> Error {
    // By itself the copy neither waits for non-blocking streams nor, from
    // pageable memory, has reached the device when it returns.
    if (Error error = context->synchronize())
      return error;
    if (Error error = context->api.check(context->api.cuMemcpy(to, from, bytes),
                                         "copy a buffer"))
      return error;
    return context->synchronize();
  });
}

Expected<std::unique_ptr<Buffer>>
gpuatomic::detail::cuda::allocateBuffer(std::shared_ptr<Context> context,
                                        uint64_t bytes, Placement placement) {
  auto buffer = std::make_unique<CUDABuffer>(context, bytes);
  if (Error error = context->enter([&] { return buffer->allocate(placement); }))
    return error;
  return buffer;
}
