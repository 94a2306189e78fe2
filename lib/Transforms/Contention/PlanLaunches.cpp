//===- PlanLaunches.cpp - Adds the variants of each kernel ----------------===//

#include "Analysis/LoopUpdates.h"
#include "Analysis/Memory.h"
#include "Transforms/Combine.h"
#include "Transforms/Contention/GridLoop.h"
#include "Transforms/Contention/Tables.h"
#include "Transforms/Launch.h"
#include "Transforms/PassDetail.h"
#include "gpuatomic/Transforms/Passes.h"

namespace gpuatomic {
#define GEN_PASS_DEF_PLANLAUNCHESPASS
#include "gpuatomic/Transforms/Passes.h.inc"
} // namespace gpuatomic

using namespace mlir;
using namespace gpuatomic;

/// Follows an op into its copies: the number of its table, and its own there.
static constexpr StringLiteral originAttrName = "gpuatomic.origin";

static void markAlone(gpu::GPUFuncOp kernel, unsigned argument) {
  kernel.setArgAttr(argument, LLVM::LLVMDialect::getNoAliasAttrName(),
                    UnitAttr::get(kernel.getContext()));
}

/// Moves all of a kernel's code into one op, which leaves room around it.
static scf::ExecuteRegionOp encloseBody(gpu::GPUFuncOp kernel) {
  Block &entry = kernel.front();
  OpBuilder builder(entry.getTerminator());
  auto body =
      scf::ExecuteRegionOp::create(builder, kernel.getLoc(), TypeRange());
  Block *block = builder.createBlock(&body.getRegion());
  block->getOperations().splice(block->end(), entry.getOperations(),
                                entry.begin(), body->getIterator());
  scf::YieldOp::create(builder, kernel.getLoc());
  return body;
}

static SmallVector<ModifyOp> markUpdates(Value buffer, int32_t table) {
  SmallVector<ModifyOp> ops;
  for (OpOperand *use : getMemoryUses(buffer)) {
    auto op = cast<ModifyOp>(use->getOwner());
    turnSubtractionIntoAdd(op);
    op->setAttr(
        originAttrName,
        DenseI32ArrayAttr::get(op.getContext(), {table, int32_t(ops.size())}));
    ops.push_back(op);
  }
  return ops;
}

/// Rewrites a copy of the kernel as `plan` says.
static void buildVariant(gpu::GPUFuncOp kernel, const VariantPlan &plan,
                         const Target &target) {
  GridLoop grid(kernel, plan);
  scf::ExecuteRegionOp body = encloseBody(kernel);
  OpBuilder builder(body);
  Emitter emit(builder, kernel.getLoc());
  Type i32 = emit.getInt(32);
  TableSite site = {kernel, body, emit.resize(grid.getThread(emit), i32),
                    emit.resize(grid.getThreadCount(emit), i32), target};

  SmallVector<std::unique_ptr<Table>> tables;
  for (const TablePlan &table : plan.tables) {
    unsigned argument = table.accumulator->buffer.getArgNumber();
    markAlone(kernel, argument);
    Value buffer = kernel.getArgument(argument);
    tables.push_back(Table::create(emit, site, table, buffer,
                                   markUpdates(buffer, tables.size())));
  }
  if (!tables.empty()) {
    emit.create<gpu::BarrierOp>();
    builder.setInsertionPointAfter(body);
    for (const auto &table : tables)
      table->finishThread(emit);
    emit.create<gpu::BarrierOp>();
    for (const auto &table : tables)
      table->flush(emit);
  }

  // Threads are put in lockstep first, since a table's steps must not
  // interleave.
  grid.wrap(body, target);
  for (auto op : collect<ModifyOp>(kernel)) {
    auto origin =
        dyn_cast_or_null<DenseI32ArrayAttr>(op->removeAttr(originAttrName));
    if (!origin)
      continue;
    builder.setInsertionPoint(op);
    Emitter here(builder, op.getLoc());
    tables[origin[0]]->redirect(here, op, origin[1]);
    op.erase();
  }
}

/// How much the passes that keep the launch can do in `kernel`.
static unsigned countLoopRewrites(gpu::GPUFuncOp kernel, const Target &target) {
  unsigned count = 0;
  LoopAccumulation loops;
  kernel.walk([&](ModifyOp op) { count += !!loops.findLoop(op, target); });
  kernel.walk(
      [&](scf::ForOp loop) { count += getPackingWidth(loop, target) > 1; });
  return count;
}

namespace {
struct PlanLaunches
    : TargetPass<gpuatomic::impl::PlanLaunchesPassBase<PlanLaunches>> {
  using TargetPass::TargetPass;

  /// A variant with the user's own launch, for when no argument overlaps one
  /// that is updated. It is kept only if that lets a loop be rewritten.
  void addDisjointVariant(gpu::GPUFuncOp kernel, Launch launch,
                          SymbolTable &symbols, const Target &target) {
    gpu::GPUFuncOp variant =
        cloneKernel(kernel, kernel.getName() + "_disjoint", symbols);
    for (unsigned i = 0; i < kernel.getNumArguments(); ++i) {
      Value argument = kernel.getArgument(i);
      if (isBaseType(argument.getType()) &&
          llvm::any_of(getMemoryUses(argument), [](OpOperand *use) {
            return isa<ModifyOp>(use->getOwner());
          })) {
        markAlone(variant, i);
        launch.conditions.push_back(launch::fact(Expr::Op::Alone, i));
      }
    }
    if (countLoopRewrites(variant, target) <= countLoopRewrites(kernel, target))
      return symbols.erase(variant);
    launch.write(variant);
    ++numVariants;
  }

  void addVariants(gpu::GPUFuncOp kernel, const Launch &own,
                   SymbolTable &symbols, const Target &target) {
    KernelAccumulation accumulation(kernel, target);
    for (const VariantPlan &plan : planVariants(kernel, accumulation, target)) {
      gpu::GPUFuncOp variant =
          cloneKernel(kernel, kernel.getName() + plan.suffix, symbols);
      buildVariant(variant, plan, target);
      Launch launch = own;
      launch.conditions = plan.conditions;
      launch.grid = {plan.workgroups, 1, 1};
      if (plan.workgroupSize != 0)
        launch.block = {plan.workgroupSize, 1, 1};
      launch.write(variant);
      ++numVariants;
    }
    if (accumulation.canLoop() && !collect<scf::ForOp>(kernel).empty())
      addDisjointVariant(kernel, own, symbols, target);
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
