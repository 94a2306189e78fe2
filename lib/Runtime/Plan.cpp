//===- Plan.cpp - From a launch plan to commands --------------------------===//

#include "Runtime/Plan.h"

#include "Runtime/Arguments.h"
#include "Support/Error.h"
#include "Support/Text.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::detail;
using Op = Expr::Op;
using Extent = std::array<uint64_t, 3>;

static constexpr uint64_t maxLogicalGrid = INT32_MAX;
static constexpr unsigned maxThreadsLog2 = 42;
static constexpr uint64_t maxPasses = 1 << 16;
static constexpr uint64_t scratchAlignment = 256;

static uint64_t getVolume(const Extent &extent) {
  return SaturatingMultiply(SaturatingMultiply(extent[0], extent[1]),
                            extent[2]);
}

static Error checkEach(StringRef what, const Extent &extent, const Extent &most,
                       StringRef whose) {
  for (unsigned d = 0; d < 3; ++d) {
    uint64_t limit = std::min<uint64_t>(most[d], UINT32_MAX);
    if (extent[d] > limit)
      return makeError("the " + what + " size " + Twine(extent[d]) + " along " +
                       Twine("xyz"[d]) + " is past " + whose + " limit of " +
                       Twine(limit));
  }
  return Error::success();
}

static Error checkBlock(const Extent &block, const Target &target,
                        const DeviceLimits &limits) {
  uint64_t threads = getVolume(block);
  if (threads == 0)
    return makeError("a block size is 0");
  unsigned most = target.maxWorkgroupSize;
  if (Error error = checkEach("block", block, limits.maxBlock, "the device's"))
    return error;
  if (threads > most)
    return makeError("a block of " + countOf(threads, "thread") +
                     " is past the device's limit of " + Twine(most));
  return Error::success();
}

/// A variant may cover the user's grid with a smaller one, so the device's
/// limits on grids apply to the steps alone.
static Error checkLogicalLaunch(const LaunchOptions &options,
                                const Target &target,
                                const DeviceLimits &limits) {
  if (Error error = checkBlock(options.block, target, limits))
    return error;
  if (Error error =
          checkEach("grid", options.grid,
                    {maxLogicalGrid, maxLogicalGrid, maxLogicalGrid}, "the"))
    return error;
  if (SaturatingMultiply(getVolume(options.grid), getVolume(options.block)) >
      uint64_t(1) << maxThreadsLog2)
    return makeError("the grid is past the limit of 2^" +
                     Twine(maxThreadsLog2) + " threads in one launch");
  if (options.stream && target.api != Api::CUDA)
    return makeError("only a cuda device takes a stream");
  return Error::success();
}

static uint64_t getWorkgroupMemory(const Target &target) {
  return std::max(target.workgroupMemoryBytes, target.launchMemoryBytes);
}

/// Only the driver knows what the code declares beside this.
static Error checkWorkgroupMemory(const Dispatch &dispatch,
                                  const Target &target) {
  uint64_t bytes = dispatch.sharedBytes;
  for (auto [argument, value] :
       zip_equal(dispatch.step->arguments, dispatch.arguments))
    if (argument.isLocal)
      bytes = SaturatingAdd(bytes, value);
  uint64_t limit = getWorkgroupMemory(target);
  if (bytes <= limit)
    return Error::success();
  return makeError("the launch asks for " + formatBytes(bytes) +
                   " of workgroup memory, past the device's limit of " +
                   formatBytes(limit));
}

static uint64_t getLowBits(uint64_t value, unsigned bits) {
  return value & maskTrailingOnes<uint64_t>(bits);
}

uint64_t PlanEvaluator::getFact(Op op, uint64_t index,
                                uint64_t dimension) const {
  bool isScratch = index >= arguments.size();
  auto region = [&] { return regions[index - arguments.size()]; };
  switch (op) {
  case Op::Grid:
    return options.grid[index];
  case Op::Block:
    return options.block[index];
  case Op::Address:
    if (isScratch)
      return scratchAddress + region().offset;
    // An empty view may lie past its allocation, which some drivers refuse.
    if (kernel.parameters[index].kind == Parameter::Kind::MemRef &&
        countCells(arguments[index]) == 0)
      return arguments[index].allocationBegin;
    return arguments[index].bits;
  case Op::Value: {
    const Argument &scalar = arguments[index];
    return getLowBits(scalar.bits, scalar.type == Scalar::I1
                                       ? 1
                                       : 8 * getByteSize(scalar.type));
  }
  case Op::Size:
    if (isScratch)
      return region().cells;
    if (kernel.parameters[index].kind == Parameter::Kind::Pointer)
      return std::max(arguments[index].allocationEnd, arguments[index].bits) -
             arguments[index].bits;
    return arguments[index].sizes[dimension];
  case Op::Stride:
    return isScratch ? 1 : arguments[index].strides[dimension];
  case Op::Cells:
    return isScratch ? region().cells : countCells(arguments[index]);
  case Op::Alone:
    return isScratch || isAlone(kernel, arguments, index);
  case Op::Units:
    return limits.units;
  case Op::ScratchLimit:
    return scratchLimit;
  case Op::SharedBytes:
    return options.sharedBytes;
  case Op::Pass:
    return pass;
  default:
    llvm_unreachable("not a fact");
  }
}

uint64_t PlanEvaluator::evaluate(const Expr &expr) const {
  return expr.evaluate([this](Op op, uint64_t index, uint64_t dimension) {
    return getFact(op, index, dimension);
  });
}

Error PlanEvaluator::layOutScratch() {
  uint64_t wanted = 0;
  for (const Scratch &scratch : kernel.scratch) {
    uint64_t cells = evaluate(scratch.cells);
    uint64_t bytes =
        SaturatingMultiply<uint64_t>(cells, getByteSize(scratch.type));
    wanted = SaturatingAdd(wanted, bytes);
    if (wanted > scratchLimit)
      return makeError("the launch needs " + formatBytes(wanted) +
                       " of scratch memory, past the limit of " +
                       formatBytes(scratchLimit) +
                       ", which GPUATOMIC_SCRATCH_LIMIT sets");
    // Even an empty region gets an address that the device can use.
    uint64_t offset = alignTo(scratchBytes, scratchAlignment);
    regions.push_back({offset, cells});
    scratchBytes = offset + alignTo(std::max<uint64_t>(bytes, 1), 4);
    if (!scratch.isLeftZero)
      dirtyBytes = scratchBytes;
  }
  return Error::success();
}

Error PlanEvaluator::prepare() {
  if (Error error = checkArguments(kernel, arguments))
    return error;
  if (Error error = checkLogicalLaunch(options, target, limits))
    return error;
  if (is_contained(options.grid, 0))
    return Error::success();
  if (Error error = layOutScratch())
    return error;
  for (const Requirement &requirement : kernel.requirements)
    if (evaluate(requirement.condition) == 0)
      return makeError(requirement.message);
  passes = evaluate(kernel.passes);
  if (passes > maxPasses)
    return makeError("the launch needs " + Twine(passes) +
                     " passes, past the limit of " + Twine(maxPasses) +
                     "; a larger GPUATOMIC_SCRATCH_LIMIT needs fewer");
  return Error::success();
}

Error PlanEvaluator::emitStep(Module *module, const Step &step,
                              SmallVectorImpl<Command> &commands) const {
  Extent grid, block;
  for (unsigned d = 0; d < 3; ++d) {
    grid[d] = evaluate(step.grid[d]);
    block[d] = evaluate(step.block[d]);
  }
  if (is_contained(grid, 0))
    return Error::success();
  if (Error error = checkEach("grid", grid, limits.maxGrid, "the device's"))
    return error;
  if (Error error = checkBlock(block, target, limits))
    return error;

  Dispatch dispatch{module, &step, {}, {}, {}};
  copy(grid, dispatch.grid.begin());
  copy(block, dispatch.block.begin());
  for (const EntryArgument &argument : step.arguments)
    dispatch.arguments.push_back(
        getLowBits(evaluate(argument.value), 8 * argument.bytes));
  dispatch.sharedBytes = evaluate(step.sharedBytes);
  if (Error error = checkWorkgroupMemory(dispatch, target))
    return error;
  commands.emplace_back(std::move(dispatch));
  return Error::success();
}

Expected<StringRef> PlanEvaluator::emit(Module *module, Clear scratch,
                                        uint64_t address,
                                        ArrayRef<const Step *> broken,
                                        SmallVectorImpl<Command> &commands) {
  scratchAddress = address;
  // A bundle may run on a newer device that has less workgroup memory.
  auto fits = [&](const Variant &variant) {
    return &variant == &kernel.variants.back() ||
           (!is_contained(broken, &variant.step) &&
            evaluate(variant.step.sharedBytes) <= getWorkgroupMemory(target));
  };
  auto isOpen = [&](const Variant &variant) {
    return fits(variant) &&
           all_of(variant.conditions, [&](const Expr &condition) {
             return evaluate(condition) != 0;
           });
  };
  StringRef firstEntry;
  for (pass = 0; pass < passes; ++pass) {
    if (scratch.bytes != 0)
      commands.emplace_back(scratch);
    scratch.bytes = dirtyBytes;
    const Step &chosen = find_if(kernel.variants, isOpen)->step;
    if (pass == 0)
      firstEntry = chosen.entry;
    if (Error error = emitStep(module, chosen, commands))
      return error;
    for (const Step &step : kernel.after)
      if (Error error = emitStep(module, step, commands))
        return error;
  }
  return firstEntry;
}

Error gpuatomic::detail::checkAssertions(const Kernel &kernel, uint32_t word) {
  size_t position = std::min<size_t>(word, kernel.assertions.size());
  if (position == 0)
    return Error::success();
  return makeError("an assertion failed: " + kernel.assertions[position - 1]);
}
