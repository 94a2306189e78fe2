//===- Memory.cpp - What a program's pointers point at --------------------===//

#include "Runner/Memory.h"

#include "Support/Error.h"
#include "Support/Text.h"

#include <cstring>
#include <sys/mman.h>

using namespace llvm;
using namespace gpuatomic::runner;

Expected<void *> Allocations::allocate(uint64_t bytes, bool isShared) {
  Region region{nullptr, bytes};
  if (hasUnifiedAddresses() || !isShared)
    if (Error error = device
                          .allocate(bytes, isShared ? Placement::Shared
                                                    : Placement::Device)
                          .moveInto(region.buffer))
      return error;

  if (hasUnifiedAddresses()) {
    region.begin = reinterpret_cast<char *>(region.buffer->getAddress());
  } else {
    // Shared memory is the host's. Device memory gets addresses that the host
    // cannot use.
    uint64_t length = std::max<uint64_t>(bytes, 1);
    void *begin =
        mmap(nullptr, length, isShared ? PROT_READ | PROT_WRITE : PROT_NONE,
             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (begin == MAP_FAILED)
      return makeError("cannot allocate " + formatBytes(bytes) +
                       ": out of host memory");
    region.addresses = {begin, [length](void *it) { munmap(it, length); }};
    region.begin = static_cast<char *>(begin);
  }
  char *begin = region.begin;
  allocated.emplace(begin, std::move(region));
  return begin;
}

Error Allocations::release(void *pointer) {
  if (pointer && !allocated.erase(pointer))
    return makeError("the memory is not from gpu.alloc, or is freed already");
  return Error::success();
}

void Allocations::addHostRegion(char *begin, uint64_t bytes) {
  // Whatever was registered there has been freed since.
  registered.erase(registered.upper_bound(begin + bytes),
                   registered.upper_bound(begin));
  registered.emplace(begin, Region{begin, bytes});
}

void Allocations::removeHostRegion(char *begin) { registered.erase(begin); }

const Region *Allocations::find(const void *pointer) const {
  for (const Regions *regions : {&allocated, &registered}) {
    auto found = regions->lower_bound(pointer);
    if (found != regions->end() &&
        found->second.getOffset(pointer) <
            std::max<uint64_t>(found->second.size, 1))
      return &found->second;
  }
  return nullptr;
}

Expected<const Region *> Allocations::findOnDevice(const char *pointer,
                                                   uint64_t bytes) const {
  const Region *region = find(pointer);
  if (!region || !region->buffer)
    return nullptr;
  if (bytes > region->size - region->getOffset(pointer))
    return makeError(formatBytes(bytes) +
                     " reach past the end of an allocation of " +
                     formatBytes(region->size));
  return region;
}

Error Allocations::copy(char *to, const char *from, uint64_t bytes) {
  const Region *destination = nullptr, *source = nullptr;
  if (Error error = joinErrors(findOnDevice(to, bytes).moveInto(destination),
                               findOnDevice(from, bytes).moveInto(source)))
    return error;
  if (!destination && !source) {
    std::memmove(to, from, bytes);
    return Error::success();
  }
  if (!destination)
    return source->buffer->read(source->getOffset(from), to, bytes);

  std::vector<char> bounce;
  if (source && !hasUnifiedAddresses()) {
    bounce.resize(bytes);
    if (Error error = copy(bounce.data(), from, bytes))
      return error;
    from = bounce.data();
  }
  return destination->buffer->write(destination->getOffset(to), from, bytes);
}

Error Allocations::fill(char *to, StringRef pattern, uint64_t count) {
  constexpr uint64_t firstCount = 1 << 14;
  uint64_t bytes = count * pattern.size();
  if (Error error = findOnDevice(to, bytes).takeError())
    return error;
  std::string first;
  for (uint64_t i = 0; i < std::min(count, firstCount); ++i)
    first += pattern;
  if (Error error = copy(to, first.data(), first.size()))
    return error;
  // The rest doubles on the device.
  for (uint64_t done = first.size(); done < bytes; done *= 2)
    if (Error error = copy(to + done, to, std::min(done, bytes - done)))
      return error;
  return Error::success();
}
