//===- Plan.cpp - Steps for a host that launches by itself ----------------===//

#include "gpuatomic-c/Plan.h"

#include "CAPI/Arguments.h"
#include "CAPI/Handles.h"
#include "Runtime/Plan.h"
#include "Support/Error.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::detail;

/// The planner points into it, so it never moves.
struct GPUAtomicPlan {
  GPUAtomicPlan(Kernel kernel, Target target, Arguments arguments,
                const GPUAtomicPlanOptions &options);
  GPUAtomicPlan(const GPUAtomicPlan &) = delete;

  Kernel kernel;
  Target target;
  DeviceLimits limits;
  Arguments arguments;
  LaunchOptions launch;
  Planner planner;
  std::vector<GPUAtomicStep> steps;
  std::vector<std::vector<GPUAtomicStepArgument>> stepArguments;
};

GPUAtomicPlan::GPUAtomicPlan(Kernel kernel, Target target, Arguments arguments,
                             const GPUAtomicPlanOptions &options)
    : kernel(std::move(kernel)), target(std::move(target)),
      arguments(std::move(arguments)),
      planner(this->target, limits, this->kernel, this->arguments, launch,
              options.scratchLimit) {
  copy(options.grid, launch.grid.begin());
  copy(options.block, launch.block.begin());
  launch.sharedBytes = options.sharedBytes;
  limits.units = options.units;
  this->target.workgroupMemoryBytes = options.workgroupMemoryLimit;
  this->target.launchMemoryBytes = 0;
  // The caller's driver refuses a shape that is too large.
  limits.maxGrid = limits.maxBlock = {UINT32_MAX, UINT32_MAX, UINT32_MAX};
  this->target.maxWorkgroupSize = UINT32_MAX;
}

const void *gpuatomicBundleGetCode(const GPUAtomicBundle *bundle,
                                   size_t *size) {
  *size = bundle->bundle.code.size();
  return bundle->bundle.code.c_str();
}

GPUAtomicError *
gpuatomicPlanCreate(const GPUAtomicBundle *bundle, const char *kernel,
                    const GPUAtomicArgument *arguments, size_t count,
                    const GPUAtomicPlanOptions *options, GPUAtomicPlan **plan) {
  if (options->units == 0)
    return report(makeError("a device has at least one unit"));
  Expected<const Kernel *> found = bundle->bundle.findKernel(kernel);
  if (!found)
    return report(found.takeError());
  Expected<Arguments> unwrapped = unwrapArguments({arguments, count});
  if (!unwrapped)
    return report(unwrapped.takeError());
  auto created = std::make_unique<GPUAtomicPlan>(
      **found, bundle->bundle.target, std::move(*unwrapped), *options);
  if (Error error = created->planner.prepare())
    return report(std::move(error));
  *plan = created.release();
  return nullptr;
}

uint64_t gpuatomicPlanGetScratchBytes(const GPUAtomicPlan *plan) {
  return plan->planner.getScratchBytes();
}

GPUAtomicError *gpuatomicPlanGetSteps(GPUAtomicPlan *plan, uint64_t scratch,
                                      const GPUAtomicStep **steps,
                                      size_t *count) {
  if (plan->planner.getScratchBytes() != 0 &&
      (scratch == 0 || scratch % 16 != 0))
    return report(
        makeError("the plan needs scratch that is aligned to 16 bytes"));
  SmallVector<Command, 4> commands;
  if (Error error = plan->planner.emit(nullptr, nullptr, scratch, {}, commands)
                        .takeError())
    return report(std::move(error));

  plan->steps.assign(commands.size(), {});
  plan->stepArguments.assign(commands.size(), {});
  for (auto [command, step, arguments] :
       zip_equal(commands, plan->steps, plan->stepArguments)) {
    const auto *dispatch = std::get_if<Dispatch>(&command);
    if (!dispatch)
      continue;
    for (auto [argument, value] :
         zip_equal(dispatch->step->arguments, dispatch->arguments))
      arguments.push_back({value, argument.bytes, argument.isLocal});
    step.entry = dispatch->step->entry.c_str();
    copy(dispatch->grid, step.grid);
    copy(dispatch->block, step.block);
    step.sharedBytes = dispatch->sharedBytes;
    step.argumentCount = arguments.size();
    step.arguments = arguments.data();
  }
  *steps = plan->steps.data();
  *count = plan->steps.size();
  return nullptr;
}

GPUAtomicError *gpuatomicPlanCheck(const GPUAtomicPlan *plan, uint32_t word) {
  return report(checkAssertions(plan->kernel, word));
}

void gpuatomicPlanDestroy(GPUAtomicPlan *plan) { delete plan; }
