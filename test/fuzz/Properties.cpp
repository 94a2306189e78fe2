//===- Properties.cpp - What must hold for any input to a parser ----------===//

#include "Properties.h"

#include "../unit/Bundle/SampleBundle.h"
#include "../unit/Runtime/RecordingDriver.h"
#include "Bundle/Manifest.h"
#include "atomic-run/ArgumentText.h"
#include "atomic-run/Literals.h"
#include "atomic-run/Npy.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::run;
using namespace gpuatomic::test;

static void require(bool holds, const char *property) {
  if (!holds)
    reportFatalInternalError(property);
}

/// Launches each kernel with arguments that fit, so that its plan is evaluated.
static void launchAll(const Bundle &bundle) {
  auto driver = std::make_shared<RecordingDriver>();
  driver->target = bundle.target;
  std::shared_ptr<Device> device =
      cantFail(gpuatomic::detail::makeDevice(driver, {}));
  std::optional<std::unique_ptr<Program>> program =
      expectedToOptional(device->load(bundle));
  if (!program)
    return;
  PaperBuffer memory(4096, 1 << 20);
  for (const Kernel &kernel : bundle.kernels) {
    std::vector<Argument> arguments;
    for (const Parameter &parameter : kernel.parameters) {
      std::vector<int64_t> sizes = parameter.sizes;
      replace(sizes, Parameter::dynamic, int64_t(3));
      arguments.push_back(parameter.kind == Parameter::Kind::Scalar
                              ? Argument::scalar(parameter.type, 1)
                              : Argument::view(memory, parameter.type, sizes));
    }
    driver->log.clear();
    if (errorToBool((*program)->launch(kernel.name, arguments, {}).takeError()))
      require(driver->log.empty(), "a refused launch runs nothing");
  }
}

/// The input is tried as a file, then as a manifest, which no checksum guards.
static bool checkBundle(StringRef input) {
  std::optional<Bundle> bundle = expectedToOptional(Bundle::parse(input));
  if (!bundle) {
    bundle = expectedToOptional(gpuatomic::detail::readManifest(input));
    if (!bundle)
      return false;
    bundle->code = makeSampleBundle().code;
  }
  std::string bytes = bundle->serialize();
  std::optional<Bundle> again = expectedToOptional(Bundle::parse(bytes));
  require(again.has_value() != errorToBool(bundle->verify()),
          "a bundle that verifies parses");
  if (!again)
    return false;
  require(again->serialize() == bytes, "a bundle comes back the same");
  launchAll(*again);
  return true;
}

static bool checkTarget(StringRef input) {
  std::optional<Target> target = expectedToOptional(Target::fromJSON(input));
  if (!target) {
    consumeError(getPreset(input).takeError());
    target = getCUDATarget(80);
    if (errorToBool(target->replaceAtomics(input)))
      return false;
  }
  std::string json = target->toJSON();
  std::optional<Target> again = expectedToOptional(Target::fromJSON(json));
  require(again && again->toJSON() == json, "a target comes back the same");
  return true;
}

static bool checkNpy(StringRef input) {
  std::optional<Array> array = expectedToOptional(parseNpy(input));
  if (!array)
    return false;
  std::optional<Array> again =
      expectedToOptional(parseNpy(getNpyHeader(*array) + array->bytes));
  require(again && again->sizes == array->sizes && again->bytes == array->bytes,
          "an array comes back the same");
  return true;
}

static bool checkArgument(StringRef input) {
  consumeError(parseExtent(input).takeError());
  std::optional<ParsedArgument> argument =
      expectedToOptional(parseArgument(input));
  const Array *array = argument ? std::get_if<Array>(&*argument) : nullptr;
  if (!array)
    return argument.has_value();
  unsigned width = array->type.getBytes();
  require(array->bytes.size() == width ||
              array->bytes.size() ==
                  cantFail(getDenseBytes(array->sizes, array->type)),
          "there is one value for each element, or one for all");
  for (size_t i = 0; i < array->bytes.size(); i += width) {
    Array element{array->type, {}, array->bytes.substr(i, width)};
    std::string text = formatArray(element), bytes;
    require(!errorToBool(parseLiteral(text, array->type, bytes)) &&
                (bytes == element.bytes || StringRef(text).contains("nan")),
            "a printed value reads back the same");
  }
  return true;
}

static std::string makeNpy(char version, StringRef header, size_t dataBytes) {
  std::string bytes =
      std::string("\x93NUMPY") + version + '\0' + char(header.size());
  return bytes + std::string(version == 1 ? 1 : 3, '\0') + header.str() +
         std::string(dataBytes, '\x3C');
}

std::vector<Property> gpuatomic::test::getProperties() {
  return {
      {"argument",
       checkArgument,
       {"3x4xf32=0", "4xi8=1,-128,255,0x7f", "3xbf16=nan,-inf,0x1.8p3",
        "f64=-1.25e-300", "2xf16=0x0001,65504", "2xcomplex<f32>=1-2i,(3,4e-2)",
        "i1=true", "u64=18446744073709551615", "%0+1:8xf16", "@y.npy"}},
      {"bundle",
       checkBundle,
       {makeSampleBundle().serialize(),
        gpuatomic::detail::writeManifest(makeSampleBundle())}},
      {"npy",
       checkNpy,
       {makeNpy(1,
                "{'descr': '<f4', 'fortran_order': False, 'shape': (3,), }\n",
                12),
        makeNpy(2,
                "{'descr': '>c8', 'fortran_order': True, 'shape': (2, 3), }\n",
                48),
        makeNpy(3, "{'descr': '|b1', 'fortran_order': False, 'shape': (), }\n",
                1)}},
      {"target",
       checkTarget,
       {getCUDATarget(70).toJSON(),
        cantFail(getPreset("intel-xe-hpc")).toJSON(),
        "int64,add.f32.global,cas.i16"}},
  };
}
