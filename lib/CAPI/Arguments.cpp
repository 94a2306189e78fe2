//===- Arguments.cpp - The arguments of a launch, from C ------------------===//

#include "CAPI/Arguments.h"

#include "Runtime/Arguments.h"
#include "Support/Error.h"

using namespace llvm;
using namespace gpuatomic;

GPUAtomicArgument gpuatomicMakeScalar(GPUAtomicType type, uint64_t bits) {
  return {/*isView=*/false, type, bits, 0, nullptr, nullptr, 0, 0};
}

/// The struct of an argument cannot grow, so its rank marks a size of
/// workgroup memory.
constexpr size_t localRank = SIZE_MAX;

GPUAtomicArgument gpuatomicMakeLocal(uint64_t bytes) {
  GPUAtomicArgument argument = gpuatomicMakeScalar(GPUAtomicI64, bytes);
  argument.rank = localRank;
  return argument;
}

GPUAtomicArgument gpuatomicMakeView(const GPUAtomicBuffer *buffer,
                                    GPUAtomicType type, size_t rank,
                                    const int64_t *sizes) {
  uint64_t begin = gpuatomicBufferGetAddress(buffer);
  uint64_t end = begin + gpuatomicBufferGetSize(buffer);
  return {/*isView=*/true, type,    begin, rank,
          sizes,           nullptr, begin, end};
}

static Argument unwrap(const GPUAtomicArgument &given) {
  Argument argument = Argument::scalar(Scalar(given.type), given.bits);
  if (!given.isView)
    return given.rank == localRank ? Argument::local(given.bits) : argument;
  argument.isBuffer = true;
  argument.bits = given.bits;
  argument.allocationBegin = given.allocationBegin;
  argument.allocationEnd = given.allocationEnd;
  argument.sizes.assign(given.sizes, given.sizes + given.rank);
  if (given.strides)
    argument.strides.assign(given.strides, given.strides + given.rank);
  else
    argument.strides = gpuatomic::detail::getDenseStrides(argument.sizes);
  return argument;
}

Expected<Arguments>
gpuatomic::unwrapArguments(ArrayRef<GPUAtomicArgument> given) {
  Arguments arguments;
  for (auto [index, argument] : enumerate(given)) {
    if (argument.type < GPUAtomicI1 || argument.type > GPUAtomicComplexF64)
      return makeError("argument " + Twine(index) + ": there is no type " +
                       Twine(argument.type));
    arguments.push_back(unwrap(argument));
  }
  return arguments;
}
