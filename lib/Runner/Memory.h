//===- Memory.h - What a program's pointers point at ------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_RUNNER_MEMORY_H
#define GPUATOMIC_LIB_RUNNER_MEMORY_H

#include "gpuatomic/Runtime/Runtime.h"

#include <map>

namespace gpuatomic::runner {

/// Memory that the program allocated here, or registered.
struct Region {
  char *begin;
  uint64_t size;
  /// Null for the host's own memory, which a launch copies.
  std::unique_ptr<Buffer> buffer = nullptr;
  /// Gives back the addresses that were taken for it.
  std::shared_ptr<void> addresses = nullptr;

  uint64_t getOffset(const void *pointer) const {
    return static_cast<const char *>(pointer) - begin;
  }
};

class Allocations {
public:
  explicit Allocations(Device &device) : device(device) {}

  llvm::Expected<void *> allocate(uint64_t bytes, bool isShared);
  llvm::Error release(void *pointer);
  void addHostRegion(char *begin, uint64_t bytes);
  void removeHostRegion(char *begin);

  /// The region around an address, or null.
  const Region *find(const void *pointer) const;

  llvm::Error copy(char *to, const char *from, uint64_t bytes);
  llvm::Error fill(char *to, llvm::StringRef pattern, uint64_t count);

  Device &device;

private:
  /// A buffer's address is one of the process's, and means nothing else there.
  bool hasUnifiedAddresses() const {
    return device.getTarget().api != Api::Vulkan;
  }
  /// Gives null for host memory.
  llvm::Expected<const Region *> findOnDevice(const char *pointer,
                                              uint64_t bytes) const;

  using Regions = std::map<const void *, Region, std::greater<>>;
  Regions allocated, registered;
};

} // namespace gpuatomic::runner

#endif // GPUATOMIC_LIB_RUNNER_MEMORY_H
