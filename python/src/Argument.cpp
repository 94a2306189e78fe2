//===- Argument.cpp - Kernel arguments, from DLPack too -------------------===//

#include "Argument.h"

#include <algorithm>
#include <nanobind/ndarray.h>
#include <string>

namespace nb = nanobind;
using namespace gpuatomic;
using namespace gpuatomic::python;
using Code = nb::dlpack::dtype_code;

namespace {

struct TypeInfo {
  const char *name;
  Code code;
  unsigned bits;
};

/// DLPackExchangeAPI, in version 1 of DLPack.
struct ExchangeTable {
  uint32_t major, minor;
  const ExchangeTable *older;
  void (*unused[3])();
  int (*describeTensor)(void *object, nb::dlpack::dltensor *tensor);
  int (*getCurrentStream)(int32_t deviceType, int32_t deviceId, void **stream);
};

} // namespace

/// In the order of GPUAtomicType.
static constexpr TypeInfo types[] = {
    {"i1", Code::Bool, 8},
    {"i8", Code::Int, 8},
    {"i16", Code::Int, 16},
    {"i32", Code::Int, 32},
    {"i64", Code::Int, 64},
    {"f16", Code::Float, 16},
    {"bf16", Code::Bfloat, 16},
    {"f32", Code::Float, 32},
    {"f64", Code::Float, 64},
    {"complex<f32>", Code::Complex, 64},
    {"complex<f64>", Code::Complex, 128},
};

template <typename Predicate>
static GPUAtomicType findType(Predicate matches) {
  const auto *found = std::find_if(std::begin(types), std::end(types), matches);
  if (found == std::end(types))
    throw nb::type_error("kernels take no elements of this type");
  return found - types;
}

const char *python::getTypeName(GPUAtomicType type) { return types[type].name; }

GPUAtomicType python::parseType(std::string_view name) {
  return findType([&](const TypeInfo &type) { return name == type.name; });
}

static std::vector<int64_t> getDenseStrides(const std::vector<int64_t> &sizes) {
  std::vector<int64_t> strides(sizes.size(), 1);
  for (size_t axis = sizes.size(); axis > 1; --axis)
    strides[axis - 2] = strides[axis - 1] * sizes[axis - 1];
  return strides;
}

static Argument describe(const nb::dlpack::dltensor &tensor) {
  Argument argument;
  GPUAtomicArgument &raw = argument.raw;
  argument.isUnsigned = Code(tensor.dtype.code) == Code::UInt;
  Code code = argument.isUnsigned ? Code::Int : Code(tensor.dtype.code);
  raw.isView = true;
  raw.type = findType([&](const TypeInfo &type) {
    return type.code == code && type.bits == tensor.dtype.bits &&
           tensor.dtype.lanes == 1;
  });
  raw.bits = reinterpret_cast<uintptr_t>(tensor.data) + tensor.byte_offset;
  argument.sizes.assign(tensor.shape, tensor.shape + tensor.ndim);
  if (tensor.strides)
    argument.strides.assign(tensor.strides, tensor.strides + tensor.ndim);
  else
    argument.strides = getDenseStrides(argument.sizes);
  if (tensor.device.device_type == nb::device::cuda::value ||
      tensor.device.device_type == nb::device::cuda_managed::value)
    argument.cudaDevice = tensor.device.device_id;

  // DLPack does not say where the allocation ends, so a kernel may touch only
  // the bytes from the lowest element to the highest.
  int64_t bytes = tensor.dtype.bits / 8;
  raw.allocationBegin = raw.allocationEnd = raw.bits;
  if (std::count(argument.sizes.begin(), argument.sizes.end(), 0))
    return argument;
  raw.allocationEnd += bytes;
  for (int32_t axis = 0; axis < tensor.ndim; ++axis) {
    int64_t reach = (argument.sizes[axis] - 1) * argument.strides[axis] * bytes;
    (reach < 0 ? raw.allocationBegin : raw.allocationEnd) += reach;
  }
  return argument;
}

static const ExchangeTable *findExchangeTable(nb::handle tensor) {
  static constexpr const char *name = "dlpack_exchange_api";
  nb::object capsule =
      nb::getattr(tensor.type(), "__dlpack_c_exchange_api__", nb::none());
  if (!PyCapsule_IsValid(capsule.ptr(), name))
    return nullptr;
  const auto *table = static_cast<const ExchangeTable *>(
      PyCapsule_GetPointer(capsule.ptr(), name));
  while (table && table->major != 1)
    table = table->older;
  return table && table->describeTensor && table->getCurrentStream ? table
                                                                   : nullptr;
}

/// PyTorch keeps a negation or a conjugation as a flag, which DLPack drops.
static void refuseLazyView(nb::handle tensor, bool mayBeComplex) {
  // Every tensor of every call comes by here, so the names are made once.
  static PyObject *const names[] = {PyUnicode_InternFromString("is_neg"),
                                    PyUnicode_InternFromString("is_conj")};
  for (int i = 0; i <= mayBeComplex; ++i) {
    nb::object test = nb::getattr(tensor, names[i], nb::none());
    if (!test.is_none() && test().is(Py_True))
      throw nb::type_error("the tensor is a lazy view; call resolve_conj() and "
                           "resolve_neg() on it");
  }
}

std::optional<Argument> Argument::fromExchange(nb::handle object) {
  const ExchangeTable *table = findExchangeTable(object);
  if (!table) {
    refuseLazyView(object, /*mayBeComplex=*/true);
    return std::nullopt;
  }
  nb::dlpack::dltensor tensor;
  if (table->describeTensor(object.ptr(), &tensor) != 0)
    throw nb::python_error();
  refuseLazyView(object,
                 tensor.dtype.code == uint8_t(nb::dlpack::dtype_code::Complex));
  Argument argument = describe(tensor);
  argument.owner = nb::borrow(object);

  void *stream = nullptr;
  if (argument.cudaDevice &&
      table->getCurrentStream(tensor.device.device_type,
                              tensor.device.device_id, &stream) != 0)
    throw nb::python_error();
  argument.stream = reinterpret_cast<uintptr_t>(stream);
  return argument;
}

Argument Argument::fromCapsule(nb::handle capsule, uintptr_t stream) {
  nb::ndarray<nb::ro> array;
  if (!nb::try_cast(capsule, array))
    throw nb::type_error("__dlpack__ returned no tensor");
  nb::dlpack::dltensor tensor;
  tensor.data = const_cast<void *>(array.data());
  tensor.device = {array.device_type(), array.device_id()};
  tensor.ndim = array.ndim();
  tensor.dtype = array.dtype();
  tensor.shape = const_cast<int64_t *>(array.shape_ptr());
  tensor.strides = const_cast<int64_t *>(array.stride_ptr());

  Argument argument = describe(tensor);
  using Array = decltype(array);
  argument.owner =
      nb::capsule(new Array(std::move(array)),
                  [](void *p) noexcept { delete static_cast<Array *>(p); });
  argument.stream = stream;
  return argument;
}

GPUAtomicArgument Argument::get() const {
  GPUAtomicArgument result = raw;
  if (!raw.isView)
    return result;
  result.rank = sizes.size();
  result.sizes = sizes.data();
  result.strides = strides.data();
  if (isPadded) {
    result.allocationBegin = raw.allocationBegin / 4 * 4;
    result.allocationEnd = (raw.allocationEnd + 3) / 4 * 4;
  }
  return result;
}

bool Argument::endsInsideWord() const {
  return (raw.allocationBegin | raw.allocationEnd) % 4 != 0;
}

bool Argument::overlaps(const Argument &other) const {
  return std::max(raw.allocationBegin, other.raw.allocationBegin) <
         std::min(raw.allocationEnd, other.raw.allocationEnd);
}

Argument Argument::asStrided(int64_t offset, std::vector<int64_t> newSizes,
                             std::vector<int64_t> newStrides) const {
  if (newSizes.size() != newStrides.size())
    throw nb::value_error("a view needs one stride for each size");
  Argument view = *this;
  view.raw.bits += offset * (types[raw.type].bits / 8);
  view.sizes = std::move(newSizes);
  view.strides = std::move(newStrides);
  return view;
}
