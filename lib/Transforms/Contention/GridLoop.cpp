//===- GridLoop.cpp - Fewer workgroups that cover the user's grid ---------===//

#include "Transforms/Contention/GridLoop.h"

#include "Transforms/Contention/Jam.h"
#include "Transforms/Launch.h"
#include "Transforms/PassDetail.h"

using namespace mlir;
using namespace gpuatomic;

using gpu::Dimension;
using Triple = std::array<Value, 3>;

/// Replaces each `OpT` under `root` by what `get` gives for its dimension.
template <typename OpT, typename Root>
static void replaceIds(Root &root, function_ref<Value(unsigned)> get) {
  SmallVector<OpT> ops;
  root.walk([&](OpT op) { ops.push_back(op); });
  for (OpT op : ops) {
    op.getResult().replaceAllUsesWith(
        get(static_cast<unsigned>(op.getDimension())));
    op.erase();
  }
}

GridLoop::GridLoop(gpu::GPUFuncOp kernel, const VariantPlan &plan)
    : plan(plan) {
  Type index = IndexType::get(kernel.getContext());
  for (unsigned i = 0; i < 3; ++i) {
    grid[i] = appendArgument(kernel, index, valueAttrName,
                             launch::fact(Expr::Op::Grid, i));
    block[i] = appendArgument(kernel, index, valueAttrName,
                              launch::fact(Expr::Op::Block, i));
  }
  replaceIds<gpu::GridDimOp>(kernel.getBody(),
                             [&](unsigned i) { return grid[i]; });
  replaceIds<gpu::BlockDimOp>(kernel.getBody(),
                              [&](unsigned i) { return block[i]; });

  kernel.removeKnownGridSizeAttr();
  if (plan.workgroupSize == 0)
    return;
  kernel.setKnownBlockSize(
      ArrayRef<int32_t>{int32_t(plan.workgroupSize), 1, 1});
  // The threads of one of the user's workgroups may now be in several.
  kernel.walk(
      [](AccessOp op) { op.setScope(std::max(op.getScope(), Scope::Device)); });
}

Value GridLoop::getThread(Emitter &emit) const {
  if (plan.workgroupSize != 0)
    return emit.create<gpu::ThreadIdOp>(Dimension::x);
  Value thread = emit.index(0);
  for (Dimension dimension : {Dimension::z, Dimension::y, Dimension::x}) {
    thread = emit.mul(thread, block[static_cast<unsigned>(dimension)]);
    thread = emit.add(thread, emit.create<gpu::ThreadIdOp>(dimension));
  }
  return thread;
}

static Value getProduct(Emitter &emit, const Triple &sizes) {
  return emit.mul(emit.mul(sizes[0], sizes[1]), sizes[2]);
}

Value GridLoop::getThreadCount(Emitter &emit) const {
  return plan.workgroupSize != 0 ? emit.index(plan.workgroupSize)
                                 : getProduct(emit, block);
}

static Triple delinearize(Emitter &emit, Value number, const Triple &sizes) {
  Value rest = emit.div(number, sizes[0]);
  return {emit.rem(number, sizes[0]), emit.rem(rest, sizes[1]),
          emit.div(rest, sizes[1])};
}

/// Moves the ops of `body` to where the emitter is.
static void moveHere(Emitter &emit, Block &body) {
  for (Operation &op : llvm::make_early_inc_range(body.without_terminator()))
    op.moveBefore(emit.builder.getBlock(), emit.builder.getInsertionPoint());
}

void GridLoop::loopOverThreads(Emitter &emit, Block &body,
                               const Target &target) {
  Triple extent;
  for (unsigned i = 0; i < 3; ++i)
    extent[i] = emit.mul(grid[i], block[i]);
  Value total = plan.isLinear ? extent[0] : getProduct(emit, extent);

  // One of the user's threads, as a block that takes its number.
  auto one = emit.create<scf::ExecuteRegionOp>(TypeRange());
  Block *thread =
      emit.builder.createBlock(&one.getRegion(), {}, emit.getIndex(), emit.loc);
  Value number = thread->getArgument(0);
  emit.ifThen(emit.lt(number, total), [&] {
    Triple id =
        plan.isLinear ? Triple{number} : delinearize(emit, number, extent);
    replaceIds<gpu::GlobalIdOp>(body, [&](unsigned i) { return id[i]; });
    replaceIds<gpu::ThreadIdOp>(
        body, [&](unsigned i) { return emit.rem(id[i], block[i]); });
    replaceIds<gpu::BlockIdOp>(
        body, [&](unsigned i) { return emit.div(id[i], block[i]); });
    moveHere(emit, body);
  });
  emit.create<scf::YieldOp>();

  emit.builder.setInsertionPoint(one);
  int64_t chunk = plan.workgroupSize * plan.width;
  Value begin = emit.mul(emit.create<gpu::BlockIdOp>(Dimension::x), chunk);
  begin = emit.add(begin,
                   emit.mul(getThread(emit), plan.adjacent ? plan.width : 1));
  Value step = emit.mul(emit.create<gpu::GridDimOp>(Dimension::x), chunk);
  Value end = total;
  // A lone thread has nothing to coalesce with, and takes one run of the grid.
  if (plan.workgroupSize == 1) {
    Value rounds = emit.div(emit.add(total, emit.sub(step, 1)), step);
    begin = emit.mul(begin, rounds);
    end = emit.min(emit.add(begin, emit.mul(rounds, chunk)), total);
    step = emit.index(chunk);
  }
  emit.forEach(begin, end, step, [&](Value first) {
    if (plan.width > 1)
      return jam(emit, *thread, first, plan.adjacent ? 1 : plan.workgroupSize,
                 plan.width, target);
    number.replaceAllUsesWith(first);
    moveHere(emit, *thread);
  });
  one.erase();
}

void GridLoop::loopOverWorkgroups(Emitter &emit, Block &body) {
  Value begin = emit.create<gpu::BlockIdOp>(Dimension::x);
  Value step = emit.create<gpu::GridDimOp>(Dimension::x);
  emit.forEach(begin, getProduct(emit, grid), step, [&](Value number) {
    Triple id = delinearize(emit, number, grid);
    replaceIds<gpu::BlockIdOp>(body, [&](unsigned i) { return id[i]; });
    replaceIds<gpu::GlobalIdOp>(body, [&](unsigned i) {
      Value first = emit.mul(id[i], block[i]);
      return emit.add(first, emit.create<gpu::ThreadIdOp>(Dimension(i)));
    });
    moveHere(emit, body);
    // The next of the user's workgroups reuses this one's memory.
    emit.create<gpu::BarrierOp>();
  });
}

void GridLoop::wrap(scf::ExecuteRegionOp body, const Target &target) {
  OpBuilder builder(body);
  Emitter emit(builder, body.getLoc());
  if (plan.workgroupSize != 0)
    loopOverThreads(emit, body.getRegion().front(), target);
  else
    loopOverWorkgroups(emit, body.getRegion().front());
  body.erase();
}
