//===- GridLoop.cpp - Fewer workgroups that cover the grid ----------------===//

#include "Transforms/Contention/GridLoop.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace gpuatomic;

using Form = GridPlan::Form;
using gpu::Dimension;

/// A grid with so many workgroups along x folds along it, where its neighbours
/// have the most in common. Another folds along its longest dimension.
constexpr int64_t longRow = 16;

template <typename OpT>
static Dimensions query(Emitter &emit) {
  Dimensions values;
  for (auto [i, value] : llvm::enumerate(values))
    value = emit.create<OpT>(Dimension(i));
  return values;
}

static Value getProduct(Emitter &emit, const Dimensions &sizes) {
  return emit.mul(emit.mul(sizes[0], sizes[1]), sizes[2]);
}

static Dimensions delinearize(Emitter &emit, Value number,
                              const Dimensions &sizes) {
  Value rest = emit.div(number, sizes[0]);
  return {emit.rem(number, sizes[0]), emit.rem(rest, sizes[1]),
          emit.div(rest, sizes[1])};
}

static Dimensions narrow(Emitter &emit, Dimensions values) {
  for (Value &value : values)
    value = emit.resize(value, emit.getInt(32));
  return values;
}

GridLoop::GridLoop(Emitter &emit, const GridPlan &plan,
                   const LaunchSizes *given, KernelBody &body,
                   const Target &target)
    : emit(emit), plan(plan), body(body), target(target),
      sizes(given ? *given
                  : LaunchSizes{query<gpu::GridDimOp>(emit),
                                query<gpu::BlockDimOp>(emit)}) {}

Value GridLoop::getThread() {
  if (plan.form == Form::Threads)
    return emit.resize(emit.create<gpu::ThreadIdOp>(Dimension::x),
                       emit.getInt(32));
  Dimensions id = narrow(emit, query<gpu::ThreadIdOp>(emit));
  Dimensions size = narrow(emit, sizes.workgroup);
  Value row = emit.add(emit.mul(id[2], size[1]), id[1]);
  return emit.add(emit.mul(row, size[0]), id[0]);
}

Value GridLoop::getThreadCount() {
  return plan.form == Form::Threads
             ? emit.constant(emit.getInt(32), plan.workgroupSize)
             : getProduct(emit, narrow(emit, sizes.workgroup));
}

void GridLoop::selectWorkers(function_ref<void()> work) {
  if (plan.form == Form::Folded)
    selectFoldedWorkers(work);
  else
    work();
}

/// Every test here is the same in all of a workgroup's threads. The workers are
/// spread among the workgroups that return at once, so the device starts those
/// meanwhile, and balances the workers as it did the user's workgroups.
void GridLoop::selectFoldedWorkers(function_ref<void()> work) {
  Type i32 = emit.getInt(32);
  Value size = getThreadCount();
  Value threads = emit.mul(getProduct(emit, sizes.grid),
                           emit.resize(size, emit.getIndex()));
  threads = emit.resize(emit.min(threads, INT32_MAX), i32);
  Value isLarge = emit.bitAnd(emit.le(plan.minThreads, threads),
                              emit.le(plan.minWorkgroupSize, size));

  auto fold = [&] {
    Value logThreads = emit.highestBit(threads);
    auto getLogFold = [&](unsigned logLeft, unsigned logMost) {
      return emit.min(emit.sub(emit.max(logThreads, logLeft), logLeft),
                      logMost);
    };
    logFold =
        emit.max(getLogFold(plan.logBusyThreads, std::min(2U, plan.logMaxFold)),
                 getLogFold(plan.logBalancedThreads, plan.logMaxFold));
    Value factor = emit.shl(1, logFold);

    Dimensions grid = narrow(emit, sizes.grid);
    Value others = emit.max(grid[1], grid[2]);
    isFolded[0] = emit.le(emit.min(others, longRow), grid[0]);
    isFolded[1] =
        emit.bitAnd(emit.bitNot(isFolded[0]), emit.eq(grid[1], others));
    isFolded[2] = emit.bitNot(emit.bitOr(isFolded[0], isFolded[1]));
    auto getAlong = [&](const Dimensions &values) {
      return emit.select(isFolded[0], values[0],
                         emit.select(isFolded[1], values[1], values[2]));
    };
    begin = getAlong(narrow(emit, query<gpu::BlockIdOp>(emit)));
    Value works = emit.eq(emit.bitAnd(begin, emit.sub(factor, 1)), 0);
    emit.ifThen(works, [&] {
      end = emit.add(begin, emit.min(emit.sub(getAlong(grid), begin), factor));
      work();
    });
  };
  emit.ifThen(emit.bitAnd(isLarge, body.isRegularLaunch(emit)), fold,
              [&] { body.runAsLaunched(emit); });
}

void GridLoop::loop() {
  if (plan.form == Form::Folded)
    loopOverFold();
  else if (plan.form == Form::Threads)
    loopOverThreads();
  else
    loopOverWorkgroups();
}

void GridLoop::runTogether(Value first, const Coarsening &how,
                           function_ref<void(Value)> run) {
  if (how.width == 1)
    return run(first);
  auto one = emit.create<scf::ExecuteRegionOp>(TypeRange());
  Block *block =
      emit.builder.createBlock(&one.getRegion(), {}, first.getType(), emit.loc);
  run(block->getArgument(0));
  emit.create<scf::YieldOp>();
  emit.builder.setInsertionPointAfter(one);
  // Coarsening would test at run time for the divisions of unused ids too.
  IRRewriter rewriter(emit.builder);
  (void)runRegionDCE(rewriter, one.getRegion());
  coarsen(emit, *block, first, how, target);
  one.erase();
}

Position GridLoop::getPosition(const Dimensions &workgroup) {
  Position position = {{}, workgroup, query<gpu::ThreadIdOp>(emit)};
  for (auto [global, id, size] :
       llvm::zip(position.global, workgroup, sizes.workgroup))
    global = emit.add(emit.mul(id, size), global);
  return position;
}

void GridLoop::loopOverFold() {
  Dimensions own = narrow(emit, query<gpu::BlockIdOp>(emit));
  // It counts from 0, for the last number of a grid may be the largest i32.
  Value count = emit.sub(end, begin);
  emit.forEach(int64_t(0), count, plan.width, [&](Value first) {
    runTogether(
        first, {/*step=*/1, plan.width, /*areAdjacent=*/false},
        [&](Value number) {
          Dimensions workgroup;
          for (auto [id, real, folded] : llvm::zip(workgroup, own, isFolded))
            id = emit.resize(emit.select(folded, emit.add(begin, number), real),
                             emit.getIndex());
          body.run(emit, getPosition(workgroup),
                   plan.width == 1 ? emit.boolean(true)
                                   : emit.lt(number, count));
        });
    if (plan.needsBarrier)
      emit.create<gpu::BarrierOp>();
  });
}

void GridLoop::loopOverWorkgroups() {
  Value first = emit.create<gpu::BlockIdOp>(Dimension::x);
  Value step = emit.create<gpu::GridDimOp>(Dimension::x);
  emit.forEach(first, getProduct(emit, sizes.grid), step, [&](Value number) {
    body.run(emit, getPosition(delinearize(emit, number, sizes.grid)),
             emit.boolean(true));
    // The next of the user's workgroups reuses this one's memory.
    emit.create<gpu::BarrierOp>();
  });
}

Dimensions GridLoop::getExtent() {
  Dimensions extent;
  for (auto [threads, groups, size] :
       llvm::zip(extent, sizes.grid, sizes.workgroup))
    threads = emit.mul(groups, size);
  return extent;
}

Value GridLoop::countThreads(const Dimensions &extent) {
  return plan.isLinear ? extent[0] : getProduct(emit, extent);
}

void GridLoop::runThread(Value number, const Dimensions &extent) {
  Value zero = emit.index(0);
  Position position;
  position.global = plan.isLinear ? Dimensions{number, zero, zero}
                                  : delinearize(emit, number, extent);
  for (unsigned i = 0; i < 3; ++i) {
    position.thread[i] = emit.rem(position.global[i], sizes.workgroup[i]);
    position.workgroup[i] = emit.div(position.global[i], sizes.workgroup[i]);
  }
  body.run(emit, position, emit.boolean(true));
}

void GridLoop::loopOverThreads() {
  Dimensions extent = getExtent();
  Value total = countThreads(extent);
  int64_t layer = plan.workgroupSize * plan.width, chunk = layer * plan.depth;
  Value first = emit.mul(emit.create<gpu::BlockIdOp>(Dimension::x), chunk);
  first = emit.add(first, emit.mul(emit.create<gpu::ThreadIdOp>(Dimension::x),
                                   plan.adjacent ? plan.width : 1));
  Value step = emit.mul(emit.create<gpu::GridDimOp>(Dimension::x), chunk);
  Value last = total;
  // A lone thread has nothing to coalesce with, and takes one run of the grid.
  if (plan.workgroupSize == 1) {
    Value rounds = emit.div(emit.add(total, emit.sub(step, 1)), step);
    first = emit.mul(first, rounds);
    last = emit.min(emit.add(first, emit.mul(rounds, chunk)), total);
    step = emit.index(chunk);
  }
  auto runLayer = [&](Value from) {
    Coarsening how = {plan.adjacent ? 1 : plan.workgroupSize, plan.width,
                      plan.adjacent};
    runTogether(from, how, [&](Value number) {
      emit.ifThen(emit.lt(number, total), [&] { runThread(number, extent); });
    });
  };
  emit.forEach(first, last, step, [&](Value from) {
    runTogether(from, {layer, plan.depth, /*areAdjacent=*/false}, runLayer);
  });
}

Value GridLoop::canSweep(uint64_t threads) {
  Value isLarge = emit.le(threads, countThreads(getExtent()));
  if (plan.form != Form::Folded)
    return isLarge;
  // The numbers of the workgroups must not overflow an i32 past the last.
  Value isRow = emit.eq(emit.mul(sizes.grid[1], sizes.grid[2]), 1);
  return emit.bitAnd(isLarge,
                     emit.bitAnd(isRow, emit.le(sizes.grid[0], 1 << 30)));
}

void GridLoop::runWorkgroup(Value x, Value exists) {
  Value zero = emit.index(0);
  body.run(emit, getPosition({emit.resize(x, emit.getIndex()), zero, zero}),
           exists);
}

void GridLoop::runSample() {
  if (plan.form == Form::Folded)
    return runWorkgroup(emit.div(sizes.grid[0], 2), emit.boolean(true));
  Dimensions extent = getExtent();
  runThread(emit.add(emit.div(countThreads(extent), 2),
                     emit.create<gpu::ThreadIdOp>(Dimension::x)),
            extent);
}

void GridLoop::sweep(unsigned workers) {
  if (plan.form != Form::Folded)
    return loop();
  Value groups = emit.resize(sizes.grid[0], emit.getInt(32));
  Value own = emit.shr(begin, logFold);
  Value count = emit.min(emit.shr(emit.sub(groups, 1), logFold),
                         emit.div(workers - 1, getThreadCount()));
  count = emit.add(count, 1);
  Value first =
      emit.select(emit.lt(own, count), emit.mul(own, plan.width), groups);
  emit.forEach(first, groups, emit.mul(count, plan.width), [&](Value from) {
    runTogether(from, {/*step=*/1, plan.width, /*areAdjacent=*/false},
                [&](Value x) { runWorkgroup(x, emit.lt(x, groups)); });
  });
}
