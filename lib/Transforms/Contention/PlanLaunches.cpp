//===- PlanLaunches.cpp - Adds the variants of each kernel ----------------===//

#include "Analysis/Combining.h"
#include "Planner/Planner.h"
#include "Transforms/Contention/ApplyPlan.h"
#include "Transforms/Emitter.h"
#include "Transforms/Launch.h"
#include "Transforms/PassDetail.h"
#include "gpuatomic/Transforms/Passes.h"
#include "mlir/IR/Matchers.h"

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

/// Tells whether `op` tests that `size` is above a constant of `least` or more.
static bool testsAbove(arith::CmpIOp op, Value size, uint64_t least) {
  bool isLeft = op.getLhs() == size;
  APInt bound;
  return op.getPredicate() ==
             (isLeft ? arith::CmpIPredicate::ugt : arith::CmpIPredicate::ult) &&
         matchPattern(isLeft ? op.getRhs() : op.getLhs(),
                      m_ConstantInt(&bound)) &&
         bound.uge(least);
}

/// Drops the code for a larger `buffer` than the launch has tested it to be.
static void assumeAtMost(Value buffer, uint64_t cells) {
  auto type = dyn_cast<MemRefType>(buffer.getType());
  if (!type || type.getRank() != 1 || !type.getLayout().isIdentity())
    return;
  for (Operation *size : buffer.getUsers()) {
    if (!isa<memref::DimOp>(size))
      continue;
    for (Operation *user : size->getUsers())
      if (auto test = dyn_cast<arith::CmpIOp>(user);
          test && testsAbove(test, size->getResult(0), cells)) {
        OpBuilder builder(test);
        test.replaceAllUsesWith(Emitter(builder, test.getLoc()).boolean(false));
      }
  }
}

/// Rewrites a copy of the kernel as `plan` says, and fills in its launch.
static void buildVariant(gpu::GPUFuncOp variant, const VariantPlan &plan,
                         const Target &target, Launch &launch) {
  launch.conditions = plan.conditions;
  FunctionSummary summary = summarize(variant, target, Fences(variant));
  for (unsigned parameter : plan.aloneParameters)
    variant.setArgAttr(parameter, LLVM::LLVMDialect::getNoAliasAttrName(),
                       UnitAttr::get(variant.getContext()));
  for (const TablePlan &table : plan.tables)
    if (table.holdsWholeBuffer)
      assumeAtMost(summary.bufferBases[table.buffer], table.headSlots);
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
  if (plan.flushesInTurn)
    variant.walk([](ModifyOp op) {
      if (op->hasAttr(spreadAttrName))
        op->setAttr(coldAttrName, UnitAttr::get(op.getContext()));
    });
}

namespace {
struct PlanLaunches
    : TargetPass<gpuatomic::impl::PlanLaunchesPassBase<PlanLaunches>> {
  using TargetPass::TargetPass;

  void addVariants(LaunchPlan &launches, SymbolTable &symbols,
                   const Target &target) {
    Launch own = launches.variants.back();
    gpu::GPUFuncOp kernel = own.entry;
    for (const VariantPlan &plan :
         planVariants(summarize(kernel, target, Fences(kernel)), target)) {
      Launch launch = own;
      launch.entry =
          cloneKernel(kernel, kernel.getName() + plan.suffix, symbols);
      buildVariant(launch.entry, plan, target, launch);
      launches.variants.insert(std::prev(launches.variants.end()), launch);
      ++numVariants;
    }
    if (launches.variants.size() > 1)
      launches.write();
  }

  LogicalResult planModule(gpu::GPUModuleOp module, const Target &target) {
    FailureOr<std::vector<LaunchPlan>> plans = LaunchPlan::read(module);
    if (failed(plans))
      return failure();
    SymbolTable symbols(module);
    for (LaunchPlan &plan : *plans)
      if (plan.variants.size() == 1)
        addVariants(plan, symbols, target);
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
