//===- atomic-run.cpp - Runs a kernel on a device -------------------------===//

#include "DeviceArguments.h"
#include "Literals.h"
#include "Npy.h"
#include "Request.h"
#include "Support/Error.h"
#include "Support/Guard.h"
#include "Support/Input.h"
#include "Support/Output.h"
#include "Support/RunCompiler.h"
#include "Support/Text.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::run;

static constexpr StringLiteral toolName = "atomic-run";

static Error listDevices() {
  setActivity("looking for devices");
  std::vector<std::string> absences;
  std::vector<DeviceInfo> devices = Device::list(&absences);
  for (const DeviceInfo &info : devices)
    outs() << formatv("{0,-14} {1}  {2}\n", info.id, info.isGPU ? "GPU" : "CPU",
                      info.name);
  outs().flush();
  for (const std::string &absence : absences)
    WithColor::note(errs(), toolName) << absence << "\n";
  return devices.empty() ? makeError("there is no device") : Error::success();
}

static Expected<std::shared_ptr<Device>> openDevice(const Options &options) {
  setActivity("opening the device");
  Expected<std::shared_ptr<Device>> device = Device::open(options.device);
  if (device && (options.device.empty() || options.verbose))
    errs() << "device: " << (*device)->getInfo().id << " ("
           << (*device)->getInfo().name << ")\n";
  return device;
}

static Error printTarget(const Options &options) {
  Expected<std::shared_ptr<Device>> device = openDevice(options);
  if (!device)
    return device.takeError();
  Target target = (*device)->getTarget();
  if (options.compileFlags.hasAtomics())
    if (Error error = target.replaceAtomics(options.compileFlags.atomics))
      return addContext("--atomics", std::move(error));
  outs() << target.toJSON();
  return Error::success();
}

static Expected<Bundle> readBundle(const Options &options, StringRef bytes) {
  std::vector<std::string> flags = options.compileFlags.getArguments();
  if (!flags.empty())
    return makeError(flags.front() + " applies to source files, but " +
                     quote(options.file) +
                     " is a bundle, which is compiled already");
  Expected<Bundle> bundle = Bundle::parse(bytes);
  if (!bundle)
    return addContext(options.file, bundle.takeError());
  return bundle;
}

static Expected<Bundle> compile(const Options &options, StringRef source,
                                const Device &device) {
  setActivity("compiling " + quote(options.file));
  std::vector<std::string> arguments = options.compileFlags.getArguments();
  arguments.push_back("--target=" + device.getTarget().toJSON());
  if (!options.kernel.empty())
    arguments.push_back("--kernel=" + options.kernel);
  // Diagnostics need the file's name, but a pipe cannot be read a second time.
  bool reopens = options.file != "-" && sys::fs::is_regular_file(options.file);
  arguments.insert(arguments.end(),
                   {"--", reopens ? options.file.getValue() : "-"});

  Expected<CompilerResult> result = runCompiler(arguments, source);
  if (!result)
    return result.takeError();
  errs() << result->diagnostics;
  if (!result->succeeded)
    return makeError("cannot compile " + quote(options.file) + " for " +
                     device.getInfo().id);
  return Bundle::parse(result->output);
}

/// A `.npy` file has no bf16, so it holds such values as 16-bit integers.
static void adoptRawWords(Array &array, const Parameter &parameter) {
  if (parameter.kind != Parameter::Kind::Pointer &&
      parameter.type == Scalar::BF16 && array.type.scalar == Scalar::I16)
    array.type = {Scalar::BF16};
}

static Error addArguments(const Options &options, Request &request,
                          const Kernel &kernel, DeviceArguments &arguments) {
  setActivity("copying the arguments to the device");
  for (auto [index, argument] : enumerate(request.arguments)) {
    auto *array = std::get_if<Array>(&argument);
    if (array && index < kernel.parameters.size() &&
        StringRef(options.arguments[index]).starts_with("@"))
      adoptRawWords(*array, kernel.parameters[index]);
    auto *local = std::get_if<LocalArgument>(&argument);
    if (Error error = array   ? arguments.add(std::move(*array))
                      : local ? arguments.add(*local)
                              : arguments.add(std::get<ViewArgument>(argument)))
      return addContext("argument " + Twine(index), std::move(error));
  }
  return Error::success();
}

/// Times runs after the first, which has warmed the device and the driver.
static Expected<double>
timeRepeats(unsigned count, DeviceArguments &arguments,
            function_ref<Expected<LaunchResult>()> launch) {
  if (Error error = arguments.findChanges())
    return error;
  std::vector<double> times;
  while (times.size() < count) {
    if (Error error = arguments.restore())
      return error;
    Expected<LaunchResult> result = launch();
    if (!result)
      return result.takeError();
    times.push_back(result->milliseconds);
  }
  llvm::sort(times);
  return (times[(count - 1) / 2] + times[count / 2]) / 2;
}

/// Saves and prints, with `footer` last. No file changes unless all succeeds.
static Error writeResults(const Request &request,
                          const DeviceArguments &arguments, StringRef footer) {
  setActivity("writing the results");
  OutputFiles files;
  for (const Request::Save &save : request.saves) {
    Expected<Array> array = arguments.read(save.index);
    if (!array)
      return array.takeError();
    if (Error error =
            files.add(save.path, {getNpyHeader(*array), array->bytes}))
      return error;
  }
  std::string text;
  for (size_t index : request.prints) {
    Expected<Array> array = arguments.read(index);
    if (!array)
      return array.takeError();
    text += formatArray(*array);
  }
  if (Error error = files.add("-", {text, footer}))
    return error;
  return files.commit();
}

static Error runKernel(const Options &options, Request &request, Device &device,
                       Bundle bundle) {
  Expected<const Kernel *> found = bundle.findKernel(options.kernel);
  if (!found)
    return addContext("--kernel", found.takeError());
  const Kernel kernel = **found;
  setActivity("building the code for " + device.getInfo().id);
  Expected<std::unique_ptr<Program>> program = device.load(std::move(bundle));
  if (!program)
    return addContext(options.file, program.takeError());
  DeviceArguments arguments(device, kernel, options.placement);
  if (Error error = addArguments(options, request, kernel, arguments))
    return error;

  setActivity("running kernel " + quote(kernel.name) +
              ", or building it; an access outside a buffer can cause this");
  auto launch = [&] {
    return (*program)->launch(kernel.name, arguments.get(), request.launch);
  };
  Expected<LaunchResult> result = launch();
  if (!result)
    return result.takeError();
  if (options.verbose)
    errs() << "variant: "
           << (result->variant.empty() ? "(none)" : result->variant) << "\n";
  if (!request.launch.timed)
    return writeResults(request, arguments, "");
  Expected<double> median = timeRepeats(options.repeat, arguments, launch);
  if (!median)
    return median.takeError();
  return writeResults(request, arguments,
                      formatv("time: {0:F6} ms\n", *median).str());
}

static Error runFile(const Options &options) {
  if (options.file.empty())
    return makeError("no input file; see --help");
  setActivity("reading the input");
  Expected<std::string> bytes = readFile(options.file);
  if (!bytes)
    return bytes.takeError();
  std::optional<Bundle> bundle;
  if (Bundle::hasMagic(*bytes) || StringRef(options.file).ends_with(".gab"))
    if (Error error = readBundle(options, *bytes).moveInto(bundle))
      return error;
  Expected<Request> request = Request::read(options);
  if (!request)
    return request.takeError();

  Expected<std::shared_ptr<Device>> device = openDevice(options);
  if (!device)
    return device.takeError();
  if (!bundle)
    if (Error error = compile(options, *bytes, **device).moveInto(bundle))
      return error;
  return runKernel(options, *request, **device, std::move(*bundle));
}

static Error runTool(const Options &options) {
  if (!options.listDevices && !options.printTarget)
    return runFile(options);
  if (!options.file.empty() || (options.listDevices && options.printTarget))
    return makeError(
        "give only one of a file, --list-devices and --print-target");
  return options.listDevices ? listDevices() : printTarget(options);
}

int main(int argc, char **argv) {
  return runGuarded(toolName, [&] {
    Options options;
    Error error = options.parse(argc, argv);
    return reportError(toolName, error ? std::move(error) : runTool(options));
  });
}
