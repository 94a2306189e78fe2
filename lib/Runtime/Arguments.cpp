//===- Arguments.cpp - What a user passes to a kernel ---------------------===//

#include "Runtime/Arguments.h"

#include "Support/Error.h"
#include "Support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::detail;
using Kind = Parameter::Kind;

SmallVector<int64_t, 4>
gpuatomic::detail::getDenseStrides(ArrayRef<int64_t> sizes) {
  SmallVector<int64_t, 4> strides(sizes.size());
  uint64_t stride = 1;
  for (size_t d = sizes.size(); d-- > 0;) {
    strides[d] = std::min<uint64_t>(stride, INT64_MAX);
    stride =
        SaturatingMultiply<uint64_t>(stride, std::max<int64_t>(sizes[d], 1));
  }
  return strides;
}

Argument Argument::scalar(Scalar type, uint64_t bits) {
  Argument argument;
  argument.type = type;
  argument.bits = bits;
  return argument;
}

Argument Argument::local(uint64_t bytes) {
  Argument argument = scalar(Scalar::I64, bytes);
  argument.isLocal = true;
  return argument;
}

Argument Argument::view(const Buffer &buffer, Scalar type,
                        ArrayRef<int64_t> sizes, uint64_t byteOffset) {
  Argument argument;
  argument.isBuffer = true;
  argument.type = type;
  argument.bits = SaturatingAdd(buffer.getAddress(), byteOffset);
  argument.sizes.assign(sizes);
  argument.strides = getDenseStrides(sizes);
  argument.allocationBegin = buffer.getAddress();
  argument.allocationEnd = buffer.getAddress() + buffer.getSize();
  return argument;
}

uint64_t gpuatomic::detail::countCells(const Argument &view) {
  uint64_t cells = 1;
  for (int64_t size : view.sizes)
    cells = SaturatingMultiply<uint64_t>(cells, size);
  return cells;
}

std::optional<Range> gpuatomic::detail::getSpan(const Argument &view) {
  if (is_contained(view.sizes, 0))
    return Range{view.bits, view.bits};
  uint64_t below = 0, above = 1;
  for (auto [size, stride] : zip_equal(view.sizes, view.strides)) {
    uint64_t &side = stride < 0 ? below : above;
    side =
        SaturatingMultiplyAdd<uint64_t>(size - 1, AbsoluteValue(stride), side);
  }
  uint64_t bytes = getByteSize(view.type);
  below = SaturatingMultiply(below, bytes);
  uint64_t end = SaturatingMultiplyAdd(above, bytes, view.bits);
  if (below > view.bits || end > UINT64_MAX - 4)
    return std::nullopt;
  return Range{view.bits - below, end};
}

static std::string describeExtent(int64_t extent) {
  return extent == Parameter::dynamic ? "?" : std::to_string(extent);
}

static std::string describeShaped(ArrayRef<int64_t> sizes, Scalar type) {
  std::string text = "memref<";
  for (int64_t size : sizes)
    text += describeExtent(size) + "x";
  return text + getName(type).str() + ">";
}

static std::string describe(const Parameter &parameter) {
  if (parameter.kind == Kind::Pointer)
    return "a pointer";
  if (parameter.kind == Kind::Local)
    return "local memory";
  if (parameter.kind == Kind::Scalar)
    return "a scalar " + getName(parameter.type).str();
  return describeShaped(parameter.sizes, parameter.type);
}

static Error mismatch(StringRef what, const Parameter &parameter,
                      const Argument &argument) {
  std::string given =
      argument.isBuffer  ? describeShaped(argument.sizes, argument.type)
      : argument.isLocal ? "local memory"
                         : "a scalar " + getName(argument.type).str();
  return makeError("wrong " + what + ": expected " + describe(parameter) +
                   ", but got " + given);
}

static Error checkStrides(const Parameter &parameter, const Argument &view) {
  if (is_contained(view.sizes, 0))
    return Error::success();
  bool dense = parameter.strides.empty();
  SmallVector<int64_t, 4> wanted =
      dense ? getDenseStrides(view.sizes) : to_vector<4>(parameter.strides);
  for (size_t d = 0; d < wanted.size(); ++d) {
    // The stride of a dimension with one element multiplies nothing but 0.
    if (view.sizes[d] > 1 && wanted[d] != Parameter::dynamic &&
        view.strides[d] != wanted[d])
      return makeError(
          "wrong strides: dimension " + Twine(d) + " has stride " +
          Twine(view.strides[d]) + ", but " +
          (dense ? "a dense row-major buffer" : "the kernel's layout") +
          " has " + Twine(wanted[d]));
  }
  return Error::success();
}

static Error checkMemRef(const Parameter &parameter, const Argument &view) {
  if (view.type != parameter.type)
    return mismatch("element type", parameter, view);
  if (view.sizes.size() != parameter.sizes.size())
    return mismatch("rank of shape", parameter, view);
  for (auto [size, wanted] : zip_equal(view.sizes, parameter.sizes))
    if (wanted != Parameter::dynamic && size != wanted)
      return mismatch("shape", parameter, view);
  return checkStrides(parameter, view);
}

static Error checkBounds(const Parameter &parameter, const Argument &view) {
  if (is_contained(view.sizes, 0))
    return Error::success();
  unsigned alignment = getByteSize(view.type);
  if (view.bits % alignment != 0)
    return makeError("misaligned: its address is not a multiple of " +
                     Twine(alignment) + ", the size of " + getName(view.type));
  std::optional<Range> span = getSpan(view);
  if (!span || span->begin < view.allocationBegin ||
      span->end > view.allocationEnd)
    return makeError("the view reaches outside its allocation of " +
                     formatBytes(view.allocationEnd - view.allocationBegin));
  if (parameter.needsWholeWords &&
      (alignDown(span->begin, 4) < view.allocationBegin ||
       alignTo(span->end, 4) > view.allocationEnd))
    return makeError("the kernel updates its elements through the aligned "
                     "32-bit words around them, and one of "
                     "those is partly outside the allocation; align the "
                     "allocation to 4 bytes and pad it to a multiple of 4");
  return Error::success();
}

static Error checkArgument(const Parameter &parameter,
                           const Argument &argument) {
  if (argument.isLocal != (parameter.kind == Kind::Local))
    return mismatch("type", parameter, argument);
  if (argument.isLocal)
    return Error::success();
  if (argument.isBuffer == (parameter.kind == Kind::Scalar))
    return mismatch("type", parameter, argument);
  if (!argument.isBuffer)
    return argument.type == parameter.type
               ? Error::success()
               : mismatch("type", parameter, argument);
  if (argument.strides.size() != argument.sizes.size())
    return makeError("the view has " + countOf(argument.sizes.size(), "size") +
                     ", but " + countOf(argument.strides.size(), "stride"));
  if (any_of(argument.sizes, [](int64_t size) { return size < 0; }))
    return makeError("the view has a negative size");
  if (parameter.kind == Kind::MemRef)
    if (Error error = checkMemRef(parameter, argument))
      return error;
  return checkBounds(parameter, argument);
}

Error gpuatomic::detail::checkArguments(const Kernel &kernel,
                                        ArrayRef<Argument> arguments) {
  if (arguments.size() != kernel.parameters.size()) {
    std::string signature = join(map_range(kernel.parameters, describe), ", ");
    return makeError("wrong argument count: expected " +
                     countOf(kernel.parameters.size(), "argument") + " (" +
                     signature + "), but got " + Twine(arguments.size()));
  }
  for (auto [index, parameter, argument] :
       enumerate(kernel.parameters, arguments))
    if (Error error = checkArgument(parameter, argument))
      return addContext("argument " + Twine(index), std::move(error));
  return Error::success();
}

/// True unless each stride steps over all that the smaller ones reach.
static bool mayOverlapItself(const Argument &view) {
  if (is_contained(view.sizes, 0))
    return false;
  SmallVector<std::pair<uint64_t, uint64_t>, 4> dimensions;
  for (auto [size, stride] : zip_equal(view.sizes, view.strides))
    if (size > 1)
      dimensions.emplace_back(AbsoluteValue(stride), size);
  llvm::sort(dimensions);
  uint64_t reach = 1;
  for (auto [stride, size] : dimensions) {
    if (stride < reach)
      return true;
    reach += (size - 1) * stride;
  }
  return false;
}

bool gpuatomic::detail::isAlone(const Kernel &kernel,
                                ArrayRef<Argument> arguments, size_t index) {
  auto getReach = [&](size_t i) {
    // Nothing confines a raw pointer to the view that it was made from.
    if (kernel.parameters[i].kind == Kind::Pointer)
      return Range{arguments[i].allocationBegin, arguments[i].allocationEnd};
    return *getSpan(arguments[i]);
  };
  Range own = getReach(index);
  for (size_t other = 0; other < arguments.size(); ++other)
    if (other != index && arguments[other].isBuffer &&
        own.overlaps(getReach(other)))
      return false;
  return !mayOverlapItself(arguments[index]);
}
