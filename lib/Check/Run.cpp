//===- Run.cpp - Running compiled cases on a device -----------------------===//

#include "Check/Run.h"

#include "Check/Image.h"
#include "Check/Workers.h"
#include "Support/Error.h"
#include "Support/Guard.h"
#include "llvm/ADT/STLExtras.h"

#include <mutex>

using namespace llvm;

namespace gpuatomic::check {

/// Gives a verdict to a case that has none, so that the first one stands.
static void settle(Outcome &outcome, Status status, const Twine &detail = "") {
  if (outcome.status != Status::Pending)
    return;
  outcome.status = status;
  outcome.detail = detail.str();
}

namespace {

class Runner {
public:
  Runner(const Suite &suite, Device &device, const RunOptions &options)
      : suite(suite), device(device), options(options) {}

  void runModule(Module &module);

private:
  Expected<std::unique_ptr<Program>> load(const Module &module);
  Error runKernel(Program &program, StringRef name, KernelCases &cases);
  Error runTrials(Program &program, StringRef name, KernelCases &cases,
                  Pattern pattern, Padding padding);
  Expected<LaunchResult> launch(Program &program, StringRef name,
                                const KernelCases &cases, Padding padding,
                                Image &image);

  const Suite &suite;
  Device &device;
  const RunOptions &options;
  /// One kernel runs at a time, so that a driver's crash can be put down to it.
  std::mutex launching;
};

} // namespace

Expected<LaunchResult> Runner::launch(Program &program, StringRef name,
                                      const KernelCases &cases, Padding padding,
                                      Image &image) {
  LaunchOptions shape;
  shape.grid[0] = padding.getGroupCount();
  shape.block[0] = groupSize;
  std::lock_guard lock(launching);
  setActivity("building a module, or running the kernel that starts with " +
              cases.front().subject.getName());
  std::vector<uint8_t> &bytes = image.bytes;
  std::unique_ptr<Buffer> buffer;
  if (Error error = device.allocate(bytes.size()).moveInto(buffer))
    return error;
  if (Error error = buffer->write(0, bytes.data(), bytes.size()))
    return error;
  Expected<LaunchResult> result =
      program.launch(name, image.getArguments(*buffer), shape);
  if (result)
    if (Error error = buffer->read(0, bytes.data(), bytes.size()))
      return error;
  return result;
}

Error Runner::runTrials(Program &program, StringRef name, KernelCases &cases,
                        Pattern pattern, Padding padding) {
  Image image(cases, padding);
  std::vector<Trial> trials;
  for (auto [position, outcome] : enumerate(cases)) {
    trials.push_back(makeTrial(outcome.subject, suite.target, suite.language,
                               pattern, options.seed));
    image.put(position, trials.back());
  }
  Expected<LaunchResult> result = launch(program, name, cases, padding, image);
  if (!result)
    return result.takeError();
  StringRef variant = result->variant.split('_').second;

  for (auto [position, outcome] : enumerate(cases)) {
    if (!variant.empty())
      outcome.variants.insert(variant.str());
    Error error = image.hasGuards(position)
                      ? judgeTrial(outcome.subject, suite.target,
                                   trials[position], image.get(position))
                      : makeError("bytes beside its cells changed");
    if (!outcome.subject.operation.passesMessage())
      error = addContext(getName(pattern), std::move(error));
    if (!variant.empty())
      error = addContext(variant + " variant", std::move(error));
    if (error)
      settle(outcome, Status::Wrong, toString(std::move(error)));
  }
  return Error::success();
}

Error Runner::runKernel(Program &program, StringRef name, KernelCases &cases) {
  Expected<const Kernel *> kernel = program.getBundle().findKernel(name);
  if (!kernel)
    return kernel.takeError();
  // A prime stride deals the busy workgroups out among any that loop over them.
  constexpr unsigned idleGroups = 22, spareElements = 1 << 16;
  SmallVector<Padding> paddings = {Padding()};
  if ((*kernel)->variants.size() > 1 &&
      all_of(cases, [](const Outcome &outcome) {
        return Padding::suits(outcome.subject);
      }))
    paddings.append({{idleGroups, 0}, {idleGroups, spareElements}});

  for (Padding padding : paddings)
    for (Pattern pattern : allPatterns)
      if (Error error = runTrials(program, name, cases, pattern, padding))
        return error;
  for (Outcome &outcome : cases)
    settle(outcome, Status::Right);
  return Error::success();
}

Expected<std::unique_ptr<Program>> Runner::load(const Module &module) {
  Expected<Bundle> bundle = Bundle::parse(module.bundle);
  if (!bundle)
    return bundle.takeError();
  return device.load(std::move(*bundle));
}

void Runner::runModule(Module &module) {
  auto isWanted = [&](const KernelCases &cases) {
    return any_of(cases, [&](const Outcome &outcome) {
      return options.isWanted(outcome.subject);
    });
  };
  if (none_of(module.kernels, isWanted))
    return;

  Expected<std::unique_ptr<Program>> program = load(module);
  std::string loadFailure = program ? "" : toString(program.takeError());
  for (auto [position, cases] : enumerate(module.kernels)) {
    if (!isWanted(cases))
      continue;
    Error error = program ? runKernel(**program, getKernelName(position), cases)
                          : makeError(loadFailure);
    if (!error)
      continue;
    std::string message = toString(std::move(error));
    for (Outcome &outcome : cases)
      settle(outcome, Status::Failed, message);
  }
}

void run(Suite &suite, Device &device, const RunOptions &options) {
  Runner runner(suite, device, options);
  setActivity("building a module");
  forEachModule(
      "running", suite.modules.size(), options.jobs,
      [&](size_t position) { runner.runModule(suite.modules[position]); });
  setActivity("");
}

} // namespace gpuatomic::check
