//===- Plan.cpp - Steps for a host that launches by itself ----------------===//

#include "gpuatomic-c/Plan.h"

#include "CAPI/Arguments.h"
#include "CAPI/Handles.h"
#include "Runtime/Plan.h"
#include "Support/Error.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::detail;

/// The evaluator points into it, so it never moves.
struct GPUAtomicPlan {
  GPUAtomicPlan(Kernel kernel, Target target, Arguments arguments,
                const GPUAtomicPlanOptions &options);
  GPUAtomicPlan(const GPUAtomicPlan &) = delete;

  Kernel kernel;
  Target target;
  DeviceLimits limits;
  Arguments arguments;
  LaunchOptions launch;
  PlanEvaluator evaluator;
  std::vector<GPUAtomicStep> steps;
  std::vector<std::vector<GPUAtomicStepArgument>> stepArguments;
};

GPUAtomicPlan::GPUAtomicPlan(Kernel kernel, Target target, Arguments arguments,
                             const GPUAtomicPlanOptions &options)
    : kernel(std::move(kernel)), target(std::move(target)),
      arguments(std::move(arguments)),
      evaluator(this->target, limits, this->kernel, this->arguments, launch,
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
  if (Error error = created->evaluator.prepare())
    return report(std::move(error));
  *plan = created.release();
  return nullptr;
}

uint64_t gpuatomicPlanGetScratchBytes(const GPUAtomicPlan *plan) {
  return plan->evaluator.getScratchBytes();
}

uint64_t gpuatomicPlanGetDirtyBytes(const GPUAtomicPlan *plan) {
  return plan->evaluator.getDirtyBytes();
}

GPUAtomicError *gpuatomicPlanGetSteps(GPUAtomicPlan *plan, uint64_t scratch,
                                      const GPUAtomicStep **steps,
                                      size_t *count) {
  if (plan->evaluator.getScratchBytes() != 0 &&
      (scratch == 0 || scratch % 16 != 0))
    return report(
        makeError("the plan needs scratch that is aligned to 16 bytes"));
  SmallVector<Command, 4> commands;
  Clear all = {nullptr, plan->evaluator.getScratchBytes()};
  if (Error error =
          plan->evaluator.emit(nullptr, all, scratch, {}, commands).takeError())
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
