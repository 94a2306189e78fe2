//===- Run.cpp - Running compiled cases on a device -----------------------===//

#include "Check/Run.h"

#include "Check/Trial.h"
#include "Check/Workers.h"
#include "Support/Error.h"
#include "Support/Guard.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/SwapByteOrder.h"

#include <cstring>
#include <mutex>

using namespace llvm;

namespace gpuatomic::check {

static_assert(sys::IsLittleEndianHost, "a cell is the first bytes of its word");

namespace {

/// The host's copy of the one allocation that holds a kernel's arguments: the
/// records, then each case's cells, with a guard after each of them.
class Image {
public:
  explicit Image(const KernelCases &cases);

  std::vector<Argument> getArguments(const Buffer &buffer) const;
  void put(size_t position, const Trial &trial);
  Trial get(size_t position) const;
  /// Tells whether the guards on both sides of a case's cells are as they were.
  bool hasGuards(size_t position) const;

  std::vector<uint8_t> bytes;

private:
  /// Keeps the cells as aligned as an allocation of their own would be.
  static constexpr size_t guardSize = 64;
  static constexpr uint8_t guardByte = 0xa5;

  struct Part {
    const Case *subject;
    size_t firstWord;
    size_t cellsBegin;
    size_t cellsEnd;
  };

  size_t getRecordOffset(const Part &part, size_t thread) const {
    return (thread * recordSize + part.firstWord) * sizeof(uint64_t);
  }

  std::vector<Part> parts;
  size_t recordSize = 0;
};

} // namespace

Image::Image(const KernelCases &cases) {
  for (const Outcome &outcome : cases) {
    parts.push_back({&outcome.subject, recordSize, 0, 0});
    recordSize += getRecordSize(outcome.subject);
  }
  size_t end = threadCount * recordSize * sizeof(uint64_t);
  for (Part &part : parts) {
    part.cellsBegin = end + guardSize;
    end = part.cellsEnd =
        part.cellsBegin +
        threadCount * getByteSize(part.subject->type->element);
  }
  bytes.assign(end + guardSize, guardByte);
}

std::vector<Argument> Image::getArguments(const Buffer &buffer) const {
  std::vector<Argument> arguments = {Argument::view(
      buffer, Scalar::I64, {threadCount, static_cast<int64_t>(recordSize)})};
  for (const Part &part : parts)
    arguments.push_back(Argument::view(buffer, part.subject->type->element,
                                       {threadCount}, part.cellsBegin));
  return arguments;
}

void Image::put(size_t position, const Trial &trial) {
  const Part &part = parts[position];
  for (size_t thread : seq(threadCount))
    std::memcpy(&bytes[getRecordOffset(part, thread)], trial.getRecord(thread),
                trial.recordSize * sizeof(uint64_t));
  size_t size = getByteSize(part.subject->type->cell);
  for (auto [number, cell] : enumerate(trial.cells))
    std::memcpy(&bytes[part.cellsBegin + number * size], &cell, size);
}

Trial Image::get(size_t position) const {
  const Part &part = parts[position];
  Trial trial(*part.subject);
  for (size_t thread : seq(threadCount))
    std::memcpy(trial.getRecord(thread), &bytes[getRecordOffset(part, thread)],
                trial.recordSize * sizeof(uint64_t));
  size_t size = getByteSize(part.subject->type->cell);
  for (auto [number, cell] : enumerate(trial.cells))
    std::memcpy(&cell, &bytes[part.cellsBegin + number * size], size);
  return trial;
}

bool Image::hasGuards(size_t position) const {
  auto isGuard = [&](size_t start) {
    return all_of(ArrayRef(bytes).slice(start, guardSize),
                  [](uint8_t byte) { return byte == guardByte; });
  };
  return isGuard(parts[position].cellsBegin - guardSize) &&
         isGuard(parts[position].cellsEnd);
}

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
  Error launch(Program &program, StringRef name, const KernelCases &cases,
               Buffer &buffer, Image &image);

  const Suite &suite;
  Device &device;
  const RunOptions &options;
  /// One kernel runs at a time, so that a driver's crash can be put down to it.
  std::mutex launching;
};

} // namespace

Error Runner::launch(Program &program, StringRef name, const KernelCases &cases,
                     Buffer &buffer, Image &image) {
  LaunchOptions shape;
  shape.grid[0] = groupCount;
  shape.block[0] = groupSize;
  std::lock_guard lock(launching);
  setActivity("building a module, or running the kernel that starts with " +
              cases.front().subject.getName());
  if (Error error = buffer.write(0, image.bytes.data(), image.bytes.size()))
    return error;
  if (Error error =
          program.launch(name, image.getArguments(buffer), shape).takeError())
    return error;
  return buffer.read(0, image.bytes.data(), image.bytes.size());
}

Error Runner::runKernel(Program &program, StringRef name, KernelCases &cases) {
  const Image blank(cases);
  Expected<std::unique_ptr<Buffer>> buffer =
      device.allocate(blank.bytes.size());
  if (!buffer)
    return buffer.takeError();

  for (Pattern pattern : allPatterns) {
    Image image = blank;
    std::vector<Trial> trials;
    for (auto [position, outcome] : enumerate(cases)) {
      trials.push_back(makeTrial(outcome.subject, suite.target, suite.language,
                                 pattern, options.seed));
      image.put(position, trials.back());
    }
    if (Error error = launch(program, name, cases, **buffer, image))
      return error;

    for (auto [position, outcome] : enumerate(cases)) {
      Error error =
          image.hasGuards(position)
              ? judgeTrial(outcome.subject, suite.target, trials[position],
                           image.get(position))
              : makeError("the bytes just outside its buffer changed");
      if (!error)
        continue;
      if (!outcome.subject.operation.passesMessage())
        error = addContext(getName(pattern), std::move(error));
      settle(outcome, Status::Wrong, toString(std::move(error)));
    }
  }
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
