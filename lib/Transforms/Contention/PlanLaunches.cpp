//===- PlanLaunches.cpp - Adds the variants of each kernel ----------------===//

#include "Planner/Planner.h"
#include "Transforms/Contention/ApplyPlan.h"
#include "Transforms/Launch.h"
#include "Transforms/PassDetail.h"
#include "gpuatomic/Transforms/Passes.h"

namespace gpuatomic {
#define GEN_PASS_DEF_PLANLAUNCHESPASS
#include "gpuatomic/Transforms/Passes.h.inc"
} // namespace gpuatomic

using namespace mlir;
using namespace gpuatomic;

/// Gives `variant` the arguments that say what the user's launch was.
static LaunchSizes appendLaunchSizes(gpu::GPUFuncOp variant) {
  LaunchSizes sizes;
  Type index = IndexType::get(variant.getContext());
  for (unsigned i = 0; i < 3; ++i) {
    sizes.grid[i] = appendArgument(variant, index, valueAttrName,
                                   launch::fact(Expr::Op::Grid, i));
    sizes.workgroup[i] = appendArgument(variant, index, valueAttrName,
                                        launch::fact(Expr::Op::Block, i));
  }
  return sizes;
}

/// Rewrites a copy of the kernel as `plan` says, and fills in its launch.
static void buildVariant(gpu::GPUFuncOp variant, const VariantPlan &plan,
                         const Target &target, Launch &launch) {
  launch.conditions = plan.conditions;
  FunctionSummary summary = summarize(variant, target, Fences(variant));
  for (unsigned parameter : plan.aloneParameters)
    variant.setArgAttr(parameter, LLVM::LLVMDialect::getNoAliasAttrName(),
                       UnitAttr::get(variant.getContext()));
  // With the user's grid, it is left to the passes that keep the launch.
  if (!plan.workgroups)
    return;

  launch.grid = {*plan.workgroups, 1, 1};
  variant.removeKnownGridSizeAttr();
  if (unsigned size = plan.grid.workgroupSize) {
    launch.block = {size, 1, 1};
    variant.setKnownBlockSize(ArrayRef<int32_t>{int32_t(size), 1, 1});
    // The threads of one of the user's workgroups may now be in several.
    variant.walk([](AccessOp op) {
      op.setScope(std::max(op.getScope(), Scope::Device));
    });
  }
  LaunchSizes sizes = appendLaunchSizes(variant);
  if (int64_t bytes = applyPlan(variant, summary, plan, target, &sizes))
    launch.sharedBytes = bytes;
}

namespace {
struct PlanLaunches
    : TargetPass<gpuatomic::impl::PlanLaunchesPassBase<PlanLaunches>> {
  using TargetPass::TargetPass;

  void addVariants(gpu::GPUFuncOp kernel, const Launch &own,
                   SymbolTable &symbols, const Target &target) {
    for (const VariantPlan &plan :
         planVariants(summarize(kernel, target, Fences(kernel)), target)) {
      gpu::GPUFuncOp variant =
          cloneKernel(kernel, kernel.getName() + plan.suffix, symbols);
      Launch launch = own;
      buildVariant(variant, plan, target, launch);
      launch.write(variant);
      ++numVariants;
    }
  }

  LogicalResult planModule(gpu::GPUModuleOp module, const Target &target) {
    llvm::MapVector<StringAttr,
                    SmallVector<std::pair<gpu::GPUFuncOp, Launch>, 1>>
        kernels;
    for (auto entry : module.getOps<gpu::GPUFuncOp>()) {
      FailureOr<Launch> launch = Launch::read(entry);
      if (failed(launch))
        return failure();
      if (entry.isKernel() && !launch->isAfter)
        kernels[StringAttr::get(&getContext(), launch->kernel)].push_back(
            {entry, *launch});
    }
    SymbolTable symbols(module);
    // A kernel with several entry points has its variants already.
    for (const auto &[name, entries] : kernels)
      if (entries.size() == 1)
        addVariants(entries[0].first, entries[0].second, symbols, target);
    return success();
  }

  LogicalResult run(const TargetLookup &targets) override {
    return forEach<gpu::GPUModuleOp>(
        targets, [&](gpu::GPUModuleOp module, const Target &target) {
          return planModule(module, target);
        });
  }
};
} // namespace
