//===- Module.cpp - gpuatomic._core, the C interface for Python -----------===//
//
// Only the launch is here for speed. The rest adds nothing to the C interface,
// and the package's own classes are written in Python.
//
//===----------------------------------------------------------------------===//

#include "Argument.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

namespace nb = nanobind;
using namespace gpuatomic::python;
using Extents = std::vector<int64_t>;

template <typename T>
using Bytes = nb::ndarray<T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <typename T, typename Function>
static nb::tuple toTuple(const T *items, size_t count, Function convert) {
  nb::list list;
  for (size_t index = 0; index < count; ++index)
    list.append(convert(items[index]));
  return nb::tuple(list);
}

static nb::tuple toTuple(const int64_t *extents, size_t count) {
  return toTuple(extents, count, [](int64_t extent) { return extent; });
}

static nb::tuple describeDevice(const GPUAtomicDeviceInfo &info) {
  return nb::make_tuple(info.id, info.name, info.isGPU);
}

static nb::tuple describeParameter(const GPUAtomicParameter &parameter) {
  static constexpr const char *kinds[] = {"scalar", "memref", "pointer",
                                          "local"};
  return nb::make_tuple(
      kinds[parameter.kind], getTypeName(parameter.type),
      toTuple(parameter.sizes, parameter.rank),
      toTuple(parameter.strides, parameter.strides ? parameter.rank : 0));
}

static nb::tuple describeKernel(const GPUAtomicKernel &kernel) {
  return nb::make_tuple(
      kernel.name,
      toTuple(kernel.parameters, kernel.parameterCount, describeParameter));
}

static nb::tuple describeExplanation(const GPUAtomicExplanation &e) {
  return nb::make_tuple(e.function, e.file, e.line, e.column, e.operation,
                        e.strategy, e.message);
}

static std::vector<const char *> toArgv(const std::vector<std::string> &words) {
  std::vector<const char *> argv(words.size() + 1);
  for (size_t index = 0; index < words.size(); ++index)
    argv[index] = words[index].c_str();
  return argv;
}

static void bindCompiler(nb::module_ &m) {
  using Flags = std::vector<std::string>;
  m.def("compiler_path", gpuatomicGetCompilerPath);
  m.def("describe_target", [](const char *description) {
    return nb::str(gpuatomicTargetGetJSON(
        create<Target>(gpuatomicTargetLoad, description).get()));
  });
  m.def("compile",
        [](const nb::bytes &source, const char *target, const Flags &flags) {
          return create<Bundle, CompileError>(gpuatomicCompile, source.data(),
                                              source.size(), target,
                                              toArgv(flags).data());
        });
  m.def("compile_file",
        [](const nb::bytes &path, const char *target, const Flags &flags) {
          return create<Bundle, CompileError>(
              gpuatomicCompileFile, path.c_str(), target, toArgv(flags).data());
        });
  m.def("parse_bundle", [](const nb::bytes &bytes) {
    return create<Bundle>(gpuatomicBundleParse, bytes.data(), bytes.size());
  });
}

static void bindBundle(nb::module_ &m) {
  nb::class_<Bundle>(m, "Bundle")
      .def("data",
           [](const Bundle &bundle) {
             size_t size;
             const void *data = gpuatomicBundleGetBytes(bundle.get(), &size);
             return nb::bytes(data, size);
           })
      .def("log",
           [](const Bundle &bundle) {
             return gpuatomicBundleGetLog(bundle.get());
           })
      .def("kernels",
           [](const Bundle &bundle) {
             size_t count;
             const auto *all = gpuatomicBundleGetKernels(bundle.get(), &count);
             return toTuple(all, count, describeKernel);
           })
      .def("find_kernel",
           [](const Bundle &bundle, const char *name) {
             const GPUAtomicKernel *kernel = nullptr;
             callHost(gpuatomicBundleFindKernel, bundle.get(), name, &kernel);
             return kernel->name;
           })
      .def("explanations", [](const Bundle &bundle) {
        size_t count;
        const auto *all = gpuatomicBundleGetExplanations(bundle.get(), &count);
        return toTuple(all, count, describeExplanation);
      });
}

static void bindDevice(nb::module_ &m) {
  m.def("devices", [] {
    size_t count = 0;
    const GPUAtomicDeviceInfo *all = nullptr;
    runOnDriver([&] { all = gpuatomicGetDevices(&count); });
    return toTuple(all, count, describeDevice);
  });
  m.def("open_device",
        [](const char *id) { return create<Device>(gpuatomicDeviceOpen, id); });
  m.def("adopt_level_zero", [](uintptr_t context, uintptr_t device,
                               uintptr_t queue, uint32_t group,
                               uintptr_t list) {
    auto toHandle = [](uintptr_t it) { return reinterpret_cast<void *>(it); };
    GPUAtomicLevelZeroHandles handles = {toHandle(context), toHandle(device),
                                         toHandle(queue), group,
                                         toHandle(list)};
    return create<Device>(gpuatomicDeviceAdoptLevelZero, &handles);
  });
  nb::class_<Device>(m, "Device")
      .def("info",
           [](const Device &device) {
             return describeDevice(*gpuatomicDeviceGetInfo(device.get()));
           })
      .def("target",
           [](const Device &device) {
             return gpuatomicDeviceGetTarget(device.get());
           })
      .def("allocate",
           [](const Device &device, uint64_t size, bool isOnHost) {
             return create<Buffer>(gpuatomicBufferAllocate, device.get(), size,
                                   isOnHost ? GPUAtomicOnHost
                                            : GPUAtomicOnDevice);
           })
      .def("load", [](const Device &device, const Bundle &bundle) {
        return create<Program>(gpuatomicProgramLoad, device.get(),
                               bundle.get());
      });
}

static Argument makeView(nb::handle self, std::string_view type,
                         uint64_t offset, Extents sizes, Extents strides) {
  if (sizes.size() != strides.size())
    throw nb::value_error("a view needs one stride for each size");
  Argument argument;
  argument.isUnsigned = type.substr(0, 1) == "u";
  argument.raw = gpuatomicMakeView(nb::cast<Buffer &>(self).get(),
                                   parseType(type.substr(argument.isUnsigned)),
                                   0, nullptr);
  argument.raw.bits += offset;
  argument.sizes = std::move(sizes);
  argument.strides = std::move(strides);
  argument.owner = nb::borrow(self);
  return argument;
}

static void bindBuffer(nb::module_ &m) {
  nb::class_<Buffer>(m, "Buffer")
      .def("address",
           [](const Buffer &buffer) {
             return gpuatomicBufferGetAddress(buffer.get());
           })
      .def("write",
           [](const Buffer &buffer, uint64_t offset,
              const Bytes<const uint8_t> &bytes) {
             call(gpuatomicBufferWrite, buffer.get(), offset, bytes.data(),
                  bytes.size());
           })
      .def("read",
           [](const Buffer &buffer, const Bytes<uint8_t> &bytes) {
             call(gpuatomicBufferRead, buffer.get(), 0, bytes.data(),
                  bytes.size());
           })
      .def("view", makeView);
}

static nb::object viewTogether(const nb::tuple &tensors) {
  std::vector<Argument> views;
  std::vector<int64_t> layouts;
  views.reserve(tensors.size());
  layouts.reserve(32);
  for (nb::handle tensor : tensors) {
    std::optional<Argument> view = Argument::fromExchange(tensor);
    if (!view || !view->cudaDevice ||
        (views.empty()
             ? view->endsInsideWord()
             : view->cudaDevice != views[0].cudaDevice ||
                   view->stream != views[0].stream || view->overlaps(views[0])))
      return nb::none();
    // A plan may also depend on where a vector's boundaries are.
    layouts.insert(layouts.end(),
                   {view->raw.type, view->isUnsigned,
                    int64_t(view->raw.bits % 16), int64_t(view->sizes.size())});
    for (const Extents *extents : {&view->sizes, &view->strides})
      layouts.insert(layouts.end(), extents->begin(), extents->end());
    views.push_back(std::move(*view));
  }
  std::optional<int> device = views.at(0).cudaDevice;
  uintptr_t stream = views[0].stream;
  nb::list objects;
  for (Argument &view : views)
    objects.append(std::move(view));
  return nb::make_tuple(
      device, stream,
      nb::bytes(layouts.data(), layouts.size() * sizeof(int64_t)),
      nb::tuple(objects));
}

static void bindArgument(nb::module_ &m) {
  nb::class_<Argument>(m, "Argument")
      .def("layout",
           [](const Argument &a) {
             std::string type = a.isUnsigned ? "u" : "";
             return nb::make_tuple(type + getTypeName(a.raw.type),
                                   toTuple(a.sizes.data(), a.sizes.size()),
                                   toTuple(a.strides.data(), a.strides.size()));
           })
      .def("as_strided", &Argument::asStrided)
      .def("ends_inside_word", &Argument::endsInsideWord)
      .def("is_aligned", [](const Argument &a,
                            uint64_t bytes) { return a.raw.bits % bytes == 0; })
      .def("mark_padded", [](Argument &a) { a.isPadded = true; })
      .def("overlaps", &Argument::overlaps)
      .def_ro("cuda_device", &Argument::cudaDevice)
      .def_ro("stream", &Argument::stream);
  m.def("from_exchange", Argument::fromExchange, nb::arg().none());
  m.def("view_together", viewTogether);
  m.def("from_capsule", Argument::fromCapsule);
  m.def("local", [](uint64_t bytes) {
    Argument argument;
    argument.raw = gpuatomicMakeLocal(bytes);
    return argument;
  });
  m.def("scalar", [](std::string_view type, uint64_t bits) {
    Argument argument;
    argument.raw = gpuatomicMakeScalar(parseType(type), bits);
    return argument;
  });
}

static nb::tuple
launch(const Program &program, const char *kernel, const nb::tuple &arguments,
       std::array<uint64_t, 3> grid, std::array<uint64_t, 3> block,
       std::optional<uintptr_t> stream, bool timed, uint64_t sharedBytes) {
  std::vector<GPUAtomicArgument> raw;
  raw.reserve(arguments.size());
  for (nb::handle argument : arguments)
    raw.push_back(nb::cast<const Argument &>(argument).get());
  GPUAtomicLaunchOptions options = {
      {grid[0], grid[1], grid[2]},
      {block[0], block[1], block[2]},
      reinterpret_cast<void *>(stream.value_or(0)),
      stream.has_value(),
      timed};
  GPUAtomicLaunchResult result;
  call(gpuatomicProgramLaunchWithSharedBytes, program.get(), kernel, raw.data(),
       raw.size(), &options, sharedBytes, &result);
  return nb::make_tuple(result.variant, result.milliseconds);
}

// NOLINTNEXTLINE: the macro makes the names that Python looks for.
NB_MODULE(_core, m) {
  // Devices and programs are cached for the life of the process.
  nb::set_leak_warnings(false);
  nb::exception<Error> error(m, "Error", PyExc_RuntimeError);
  nb::exception<CompileError> compileError(m, "CompileError", error);
  error.attr("__module__") = "gpuatomic";
  compileError.attr("__module__") = "gpuatomic";
  m.attr("version") = gpuatomicGetVersion();

  watchProcess();
  bindBundle(m);
  bindCompiler(m);
  bindArgument(m);
  bindBuffer(m);
  bindDevice(m);
  nb::class_<Program>(m, "Program")
      .def("launch", launch, nb::arg(), nb::arg(), nb::arg(), nb::arg(),
           nb::arg().none(), nb::arg(), nb::arg());
}
