//===- VariantPlan.cpp - Which variants a kernel gets ---------------------===//
//
// The optimiser's costs. Every number here decides speed, and none a result.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Contention/VariantPlan.h"

#include "Analysis/LoopUpdates.h"
#include "Analysis/Variation.h"
#include "Target/Traits.h"
#include "Transforms/Contention/Jam.h"
#include "Transforms/Contention/Partial.h"
#include "Transforms/Launch.h"
#include "Transforms/PassDetail.h"

using namespace mlir;
using namespace gpuatomic;
using namespace gpuatomic::launch;

using Addressing = Accumulator::Addressing;
using Form = TablePlan::Form;

/// Below this many threads, filling and flushing tables costs more than it
/// saves. A thread with a loop counts as several.
constexpr uint64_t minThreads = 1 << 16;
constexpr uint64_t minLoopingThreads = 1 << 12;
/// More would leave too few workgroups on a multiprocessor.
constexpr uint64_t maxTableBytes = 48 << 10;
constexpr unsigned minCapacity = 64;
constexpr unsigned minWidth = 4;
/// The threads that one workgroup gets through in the time that it takes the
/// others to give it a turn at a contended compare-exchange.
constexpr uint64_t threadsPerTurn = 1 << 15;
constexpr unsigned residentThreads = 2048;
/// A longer body hides its own latency, and would run out of registers.
constexpr unsigned maxJammedOps = 150;

namespace {
class Planner {
public:
  Planner(gpu::GPUFuncOp kernel, const KernelAccumulation &accumulation,
          const Target &target);

  SmallVector<VariantPlan> plan();

private:
  /// Gives `form` to the accumulators that `wants` it, and slots to the fixed.
  std::optional<VariantPlan>
  planTables(Form form, function_ref<bool(const Accumulator &)> wants);
  void planThreads(VariantPlan &plan);
  void planWorkgroups(VariantPlan &plan, Expr wanted);
  /// Tells whether neighbours in lockstep would make one atomic of `op`.
  bool isShared(ModifyOp op);
  /// How many neighbours can share each atomic that `plan` leaves on global
  /// memory: 1 if it leaves none, and 0 if one of them cannot be shared.
  unsigned getRemainingWidth(const VariantPlan &plan);
  void requireEvenGroups(VariantPlan &plan);

  gpu::GPUFuncOp kernel;
  const KernelAccumulation &accumulation;
  const Target &target;
  Progression progression;
  bool hasLoops = false, isLinear = true, canJam;
};
} // namespace

Planner::Planner(gpu::GPUFuncOp kernel, const KernelAccumulation &accumulation,
                 const Target &target)
    : kernel(kernel), accumulation(accumulation), target(target) {
  unsigned size = 0;
  bool hasPrivateMemory = !kernel.getPrivateAttributions().empty();
  kernel.walk([&](Operation *op) {
    size += !op->hasTrait<OpTrait::ConstantLike>();
    hasLoops |= isa<LoopLikeOpInterface>(op);
    hasPrivateMemory |=
        isa<memref::AllocaOp, memref::AllocOp, LLVM::AllocaOp>(op);
    if (isa<gpu::ThreadIdOp, gpu::BlockIdOp, gpu::GlobalIdOp>(op))
      isLinear &=
          op->getAttrOfType<gpu::DimensionAttr>("dimension").getValue() ==
          gpu::Dimension::x;
  });
  // Threads in lockstep would share one thread's private memory.
  canJam = accumulation.hasIndependentThreads() && !hasPrivateMemory &&
           size <= maxJammedOps;
  // A thread with a loop has work enough, unless lockstep saves atomics.
  if (hasLoops)
    canJam = llvm::all_of(collect<ModifyOp>(kernel),
                          [&](ModifyOp op) { return isShared(op); }) &&
             getRemainingWidth({}) > 1 &&
             llvm::none_of(accumulation.getAccumulators(),
                           [](const Accumulator &buffer) {
                             return buffer.addressing == Addressing::Fixed;
                           });
}

bool Planner::isShared(ModifyOp op) {
  return canJam && canCombineCopies(op, target) && progression.isShared(op);
}

std::optional<VariantPlan>
Planner::planTables(Form form, function_ref<bool(const Accumulator &)> wants) {
  VariantPlan plan;
  auto getValueBytes = [](const Accumulator &accumulator) {
    ModifyOp op = accumulator.ops.front();
    return getStorageBits(Partial::getType(op.getType())) / 8;
  };
  // A buffer with more dimensions is likely the larger one.
  auto getShare = [](const Accumulator &accumulator) {
    return cast<MemRefType>(accumulator.buffer.getType()).getRank() > 1 ? 4 : 1;
  };

  int64_t free = std::min(accumulation.getFreeWorkgroupBytes(), maxTableBytes);
  int64_t shares = 0;
  for (const Accumulator &accumulator : accumulation.getAccumulators()) {
    if (accumulator.addressing == Addressing::Fixed) {
      unsigned slots = accumulator.ops.size();
      plan.tables.push_back({&accumulator, Form::Slots, slots});
      free -= llvm::alignTo(slots * getValueBytes(accumulator), 16);
    } else if (wants(accumulator)) {
      plan.tables.push_back({&accumulator, form, 0});
      shares += getShare(accumulator);
    }
  }
  if (free < 0)
    return std::nullopt;

  for (TablePlan &table : plan.tables) {
    const Accumulator &accumulator = *table.accumulator;
    plan.conditions.push_back(
        fact(Expr::Op::Alone, accumulator.buffer.getArgNumber()));
    if (table.form == Form::Slots)
      continue;
    unsigned slotBytes =
        getValueBytes(accumulator) + (form == Form::Cache ? 4 : 0);
    table.capacity =
        llvm::alignDown(free * getShare(accumulator) / shares / slotBytes, 4);
    if (table.capacity < minCapacity)
      return std::nullopt;
    // A cache's keys are 32 bits, and one of them marks an empty slot.
    plan.conditions.push_back(
        span(accumulator.buffer) <=
        (form == Form::Copy ? table.capacity : UINT32_MAX));
  }
  return plan;
}

unsigned Planner::getRemainingWidth(const VariantPlan &plan) {
  unsigned width = 1;
  for (auto access : collect<AccessOp>(kernel)) {
    auto op = dyn_cast<ModifyOp>(*access);
    const Accumulator *accumulator =
        op ? accumulation.getAccumulator(op) : nullptr;
    const auto *table = llvm::find_if(plan.tables, [&](const TablePlan &table) {
      return table.accumulator == accumulator;
    });
    // An update is rare enough, or slow enough, not to decide anything.
    if (isa<UpdateOp>(*access) ||
        (table != plan.tables.end() && table->form != Form::Cache))
      continue;
    if (op && isShared(op))
      width = std::max(
          width, Invariance::acrossLaunch().holdsForAddress(op) ? 8 : minWidth);
    else if (op && progression.isContiguous(op) &&
             getPackingWidth(op, target) > 1)
      width = std::max(width, getPackingWidth(op, target));
    else
      return 0;
  }
  return width;
}

static Strategy getStrategy(const TablePlan &table, Space space,
                            const Target &target) {
  Request request = Request::of(table.accumulator->ops.front());
  request.spaces = space;
  if (space == Space::Workgroup)
    request.type = Partial::getType(request.type);
  return chooseStrategy(request, target);
}

void Planner::planWorkgroups(VariantPlan &plan, Expr wanted) {
  plan.workgroups = std::move(wanted);
  // All workgroups flush at once, and in a loop they then take turns.
  if (llvm::any_of(plan.tables,
                   [&](const TablePlan &table) {
                     return table.form != Form::Cache &&
                            getStrategy(table, Space::Global, target).retries();
                   }) &&
      !target.isCPU && !hasLoops)
    plan.workgroups =
        minimum(plan.workgroups, ceilDiv(threads(), threadsPerTurn));
}

void Planner::planThreads(VariantPlan &plan) {
  plan.conditions.push_back((hasLoops ? minLoopingThreads : minThreads) <=
                            threads());
  Expr units = Expr::get(Expr::Op::Units);
  if (!accumulation.hasIndependentThreads()) {
    Expr size = fact(Expr::Op::Block, 0) * fact(Expr::Op::Block, 1) *
                fact(Expr::Op::Block, 2);
    Expr resident =
        target.isCPU ? 2 : minimum(ceilDiv(residentThreads, size), 8);
    return planWorkgroups(plan, minimum(threads() / size, units * resident));
  }

  plan.isLinear = isLinear;
  if (isLinear)
    plan.conditions.push_back(equal(threads(), threads(0)));
  if (canJam) {
    unsigned remaining = getRemainingWidth(plan);
    plan.adjacent = remaining > 0;
    // Where a table's atomic is dear, more copies can share one.
    bool isDear =
        remaining == 1 &&
        llvm::any_of(plan.tables, [&](const TablePlan &table) {
          return table.form == Form::Copy &&
                 table.accumulator->kind == Kind::AddI &&
                 getStrategy(table, Space::Workgroup, target).retries();
        });
    plan.width = std::max(remaining, isDear ? 8 : minWidth);
  }
  // Large workgroups share a table among more threads.
  unsigned size = plan.tables.empty() ? 256 : canJam && !hasLoops ? 1024 : 512;
  // From Xe3, Intel's compiler may give a kernel so many registers that only
  // 512 threads fit, and a Level Zero module does not tell it the size.
  if (target.api == Api::LevelZero)
    size = std::min(size, 512u);
  // An OpenCL runtime runs a workgroup's threads in turn, so one thread, which
  // needs no atomics on its table, is best. A shader runs a vector's worth.
  if (target.isCPU)
    size = target.api == Api::Vulkan ? 16 : 1;
  plan.workgroupSize = std::min(size, target.maxWorkgroupSize);
  unsigned resident =
      target.isCPU ? 2 : std::min(residentThreads / plan.workgroupSize, 8u);
  Expr limit = plan.tables.empty() && !target.isCPU ? Expr(UINT16_MAX)
                                                    : units * resident;
  // Mesa's CPU driver cuts a shader's loops off after 65,535 rounds in all.
  if (target.isCPU && target.api == Api::Vulkan)
    limit = minimum(maximum(limit, threads() / (hasLoops ? 1 << 8 : 1 << 15)),
                    UINT16_MAX);
  planWorkgroups(
      plan,
      minimum(ceilDiv(threads(), plan.workgroupSize * plan.width), limit));
}

/// Neighbours that straddle a row, or an unaligned vector, fall back on scalar
/// atomics that are no longer coalesced.
void Planner::requireEvenGroups(VariantPlan &plan) {
  for (auto division : collect<arith::DivUIOp>(kernel)) {
    auto size = division.getRhs().getDefiningOp<memref::DimOp>();
    if (size && size.getConstantIndex() && isKernelArgument(size.getSource()) &&
        progression.getStep(division.getLhs()) == Progression::Step::One)
      plan.conditions.push_back(
          equal(apply(Expr::Op::Size,
                      cast<BlockArgument>(size.getSource()).getArgNumber(),
                      *size.getConstantIndex()) %
                    plan.width,
                0));
  }
  for (auto op : collect<ModifyOp>(kernel)) {
    auto buffer = dyn_cast<BlockArgument>(op.getBase());
    if (!buffer || !isKernelArgument(buffer) || !progression.isContiguous(op))
      continue;
    uint64_t index = buffer.getArgNumber(), rank = op.getIndices().size();
    plan.conditions.push_back(equal(fact(Expr::Op::Address, index) % 16, 0));
    if (rank > 1)
      plan.conditions.push_back(
          equal(apply(Expr::Op::Stride, index, rank - 2) % plan.width, 0));
  }
}

SmallVector<VariantPlan> Planner::plan() {
  SmallVector<VariantPlan> plans;
  auto has = [](const std::optional<VariantPlan> &plan, Form form) {
    return plan && llvm::any_of(plan->tables, [&](const TablePlan &table) {
             return table.form == form;
           });
  };
  auto add = [&](VariantPlan &plan, StringRef suffix) {
    plan.suffix = suffix;
    planThreads(plan);
    if (plan.tables.empty())
      requireEvenGroups(plan);
    plans.push_back(std::move(plan));
  };

  auto small = planTables(Form::Copy, [](const Accumulator &) { return true; });
  if (has(small, Form::Copy))
    add(*small, "_private");

  auto large = planTables(Form::Cache, [&](const Accumulator &buffer) {
    // On an OpenCL CPU runtime a cache costs more than it saves.
    return buffer.addressing == Addressing::Scattered &&
           !isOpenCLOnCPU(target) &&
           !llvm::all_of(buffer.ops, [&](ModifyOp op) { return isShared(op); });
  });
  if (has(large, Form::Cache))
    add(*large, "_cached");
  else if (has(large, Form::Slots))
    add(*large, "_looped");
  else if (large && canJam && getRemainingWidth(*large) > 1)
    add(*large, "_packed");
  return plans;
}

SmallVector<VariantPlan>
gpuatomic::planVariants(gpu::GPUFuncOp kernel,
                        const KernelAccumulation &accumulation,
                        const Target &target) {
  if (!accumulation.canLoop())
    return {};
  return Planner(kernel, accumulation, target).plan();
}
