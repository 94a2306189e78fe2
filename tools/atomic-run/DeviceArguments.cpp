//===- DeviceArguments.cpp - A kernel's arguments on the device -----------===//

#include "DeviceArguments.h"

#include "Support/Error.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::run;
using Kind = Parameter::Kind;

/// How much of a large buffer the host holds at once, where it has the choice.
static constexpr uint64_t chunkBytes = 16 << 20;

/// The bytes from an array's first element to the end of its last.
static uint64_t getSpanBytes(ArrayRef<int64_t> sizes, ArrayRef<int64_t> strides,
                             ElementType type) {
  if (is_contained(sizes, 0))
    return 0;
  uint64_t cells = 1;
  for (auto [size, stride] : zip_equal(sizes, strides))
    cells = SaturatingMultiplyAdd<uint64_t>(size - 1, stride, cells);
  return SaturatingMultiply<uint64_t>(cells, type.getBytes());
}

/// Takes the strides that the parameter fixes. Each of the others, from the
/// last to the first, steps over all that is laid out so far.
static Shape chooseStrides(ArrayRef<int64_t> sizes,
                           const Parameter *parameter) {
  Shape strides(sizes.size(), Parameter::dynamic);
  if (parameter && parameter->strides.size() == sizes.size())
    strides.assign(parameter->strides.begin(), parameter->strides.end());
  uint64_t reach = 1;
  auto extend = [&](size_t d) {
    reach = SaturatingMultiplyAdd<uint64_t>(std::max<int64_t>(sizes[d] - 1, 0),
                                            strides[d], reach);
  };
  for (size_t d = 0; d < sizes.size(); ++d)
    if (strides[d] != Parameter::dynamic)
      extend(d);
  for (size_t d = sizes.size(); d-- > 0;) {
    if (strides[d] != Parameter::dynamic)
      continue;
    strides[d] = std::min<uint64_t>(reach, INT64_MAX);
    extend(d);
  }
  return strides;
}

static bool isRowMajor(ArrayRef<int64_t> sizes, ArrayRef<int64_t> strides) {
  return strides == ArrayRef<int64_t>(chooseStrides(sizes, nullptr));
}

/// Gives the bytes that, repeated to `bytes`, lay the array out by `strides`.
static Expected<std::string> makePattern(Array array, ArrayRef<int64_t> strides,
                                         uint64_t bytes) {
  unsigned width = array.type.getBytes();
  if (array.bytes.size() == width) {
    while (array.bytes.size() < std::min(bytes, chunkBytes))
      array.bytes += array.bytes;
    return std::move(array.bytes);
  }
  if (isRowMajor(array.sizes, strides))
    return std::move(array.bytes);

  std::string pattern(bytes, '\0');
  const char *element = array.bytes.data();
  forEachOffset(array.sizes, strides, [&](uint64_t offset) {
    memcpy(&pattern[offset * width], element, width);
    element += width;
  });
  if (gather(pattern, array.sizes, strides, width) != array.bytes)
    return makeError("the kernel's strides put different values in one place");
  return pattern;
}

Error DeviceArguments::Storage::upload() const {
  for (uint64_t offset = 0; offset < bytes; offset += pattern.size())
    if (Error error =
            buffer->write(offset, pattern.data(),
                          std::min<uint64_t>(pattern.size(), bytes - offset)))
      return error;
  std::string padding(buffer->getSize() - bytes, '\0');
  return buffer->write(bytes, padding.data(), padding.size());
}

Expected<bool> DeviceArguments::Storage::differs() const {
  std::string chunk;
  for (uint64_t offset = 0; offset < bytes; offset += chunk.size()) {
    StringRef expected = StringRef(pattern).substr(
        offset % pattern.size(), std::min(chunkBytes, bytes - offset));
    chunk.resize(expected.size());
    if (Error error = buffer->read(offset, chunk.data(), chunk.size()))
      return error;
    if (chunk != expected)
      return true;
  }
  return false;
}

const Parameter *DeviceArguments::getNextParameter() const {
  size_t index = arguments.size();
  return index < kernel.parameters.size() ? &kernel.parameters[index] : nullptr;
}

Error DeviceArguments::add(Array array) {
  const Parameter *parameter = getNextParameter();
  Storage storage;
  storage.type = array.type;

  // With no sizes it is a scalar, unless the kernel wants a 0-D buffer.
  bool wantsCell =
      parameter && parameter->kind == Kind::MemRef && parameter->sizes.empty();
  if (array.sizes.empty() && !wantsCell) {
    uint64_t bits = 0;
    memcpy(&bits, array.bytes.data(),
           std::min(sizeof(bits), array.bytes.size()));
    arguments.push_back(Argument::scalar(array.type.scalar, bits));
    storages.push_back(std::move(storage));
    return Error::success();
  }

  Shape strides = chooseStrides(array.sizes, parameter);
  storage.bytes = getSpanBytes(array.sizes, strides, array.type);
  if (Error error =
          device.allocate(storage.bytes, placement).moveInto(storage.buffer))
    return error;
  Argument argument =
      Argument::view(*storage.buffer, array.type.scalar, array.sizes);
  argument.strides = strides;
  if (Error error = makePattern(std::move(array), strides, storage.bytes)
                        .moveInto(storage.pattern))
    return error;
  arguments.push_back(std::move(argument));
  return storages.emplace_back(std::move(storage)).upload();
}

Error DeviceArguments::add(const ViewArgument &view) {
  if (view.base >= arguments.size() || !arguments[view.base].isBuffer)
    return makeError("%" + Twine(view.base) +
                     " is not an earlier buffer argument");
  Storage storage;
  storage.type = view.type;
  storage.buffer = storages[view.base].buffer;
  uint64_t offset = SaturatingMultiplyAdd<uint64_t>(
      view.offset, view.type.getBytes(),
      arguments[view.base].bits - storage.buffer->getAddress());
  Argument argument =
      Argument::view(*storage.buffer, view.type.scalar, view.sizes, offset);
  argument.strides = chooseStrides(view.sizes, getNextParameter());
  if (SaturatingAdd(offset,
                    getSpanBytes(view.sizes, argument.strides, view.type)) >
      storage.buffer->getSize())
    return makeError("the view reaches outside the allocation of argument " +
                     Twine(view.base));
  arguments.push_back(std::move(argument));
  storages.push_back(std::move(storage));
  return Error::success();
}

Error DeviceArguments::add(LocalArgument local) {
  arguments.push_back(Argument::local(local.bytes));
  storages.emplace_back().type = {Scalar::I64};
  return Error::success();
}

Error DeviceArguments::findChanges() {
  for (Storage &storage : storages)
    if (Error error = storage.differs().moveInto(storage.changed))
      return error;
  return Error::success();
}

Error DeviceArguments::restore() {
  for (const Storage &storage : storages)
    if (storage.changed)
      if (Error error = storage.upload())
        return error;
  return Error::success();
}

Expected<Array> DeviceArguments::read(size_t index) const {
  const Argument &argument = arguments[index];
  const Storage &storage = storages[index];
  Array array{storage.type, argument.sizes, {}};
  if (!argument.isBuffer) {
    array.bytes.assign(reinterpret_cast<const char *>(&argument.bits),
                       storage.type.getBytes());
    return array;
  }
  array.bytes.resize(
      getSpanBytes(argument.sizes, argument.strides, storage.type));
  if (Error error =
          storage.buffer->read(argument.bits - storage.buffer->getAddress(),
                               array.bytes.data(), array.bytes.size()))
    return error;
  if (!isRowMajor(argument.sizes, argument.strides))
    array.bytes = gather(array.bytes, argument.sizes, argument.strides,
                         storage.type.getBytes());
  return array;
}
