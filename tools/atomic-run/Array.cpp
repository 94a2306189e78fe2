//===- Array.cpp - An array in host memory --------------------------------===//

#include "Array.h"

#include "Support/Error.h"
#include "Support/Text.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace gpuatomic;

Expected<uint64_t> run::getDenseBytes(ArrayRef<int64_t> sizes,
                                      ElementType type) {
  constexpr size_t maxRank = 64;
  constexpr uint64_t maxBytes = uint64_t(1) << 40;
  if (sizes.size() > maxRank)
    return makeError("the shape is past the limit of " +
                     countOf(maxRank, "dimension"));
  // An empty array is held to the limit too, so that its strides cannot wrap.
  uint64_t bytes = type.getBytes();
  for (int64_t size : sizes)
    bytes = SaturatingMultiply<uint64_t>(bytes, std::max<int64_t>(size, 1));
  if (bytes > maxBytes)
    return makeError("the array is larger than the limit of " +
                     formatBytes(maxBytes));
  return is_contained(sizes, 0) ? 0 : bytes;
}

void run::forEachOffset(ArrayRef<int64_t> sizes, ArrayRef<int64_t> strides,
                        function_ref<void(uint64_t)> visit) {
  if (is_contained(sizes, 0))
    return;
  Shape index(sizes.size(), 0);
  uint64_t offset = 0;
  while (true) {
    visit(offset);
    size_t d = sizes.size();
    for (; d > 0 && index[d - 1] + 1 == sizes[d - 1]; --d) {
      offset -= index[d - 1] * strides[d - 1];
      index[d - 1] = 0;
    }
    if (d == 0)
      return;
    ++index[d - 1];
    offset += strides[d - 1];
  }
}

std::string run::gather(StringRef memory, ArrayRef<int64_t> sizes,
                        ArrayRef<int64_t> strides, unsigned elementBytes) {
  std::string elements;
  forEachOffset(sizes, strides, [&](uint64_t offset) {
    elements += memory.substr(offset * elementBytes, elementBytes);
  });
  return elements;
}
