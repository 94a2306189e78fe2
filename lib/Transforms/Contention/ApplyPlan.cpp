//===- ApplyPlan.cpp - Carries a plan out on MLIR -------------------------===//

#include "Transforms/Contention/ApplyPlan.h"

#include "Analysis/Combining.h"
#include "IR/Collect.h"
#include "Target/Backend.h"
#include "Transforms/Contention/Coarsening.h"
#include "Transforms/Contention/Combining.h"
#include "Transforms/Contention/Partial.h"
#include "Transforms/Contention/Privatization.h"
#include "Transforms/Contention/ReadFirst.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace gpuatomic;

/// Replaces `ops`, which update one cell in `loop`, by one update after it.
static ModifyOp moveToRegister(Operation *loop, ArrayRef<ModifyOp> ops) {
  ModifyOp first = ops.front();
  Partial partial(ops);
  OpBuilder builder(loop);
  Emitter emit(builder, first.getLoc());
  Register total(emit, partial.getIdentity(emit));

  builder.setInsertionPointAfter(loop);
  ModifyOp flush = partial.flush(emit, total.get(emit), [&] {
    return recompute(emit, Cell::of(first), loop);
  });
  for (ModifyOp op : ops) {
    builder.setInsertionPoint(op);
    Value operand = partial.getOperand(emit, op);
    total.set(emit, partial.combine(emit, total.get(emit), operand));
    op.erase();
  }
  return flush;
}

/// Runs the rounds `width` at a time, and leaves the odd ones to `loop`.
static void pack(scf::ForOp loop, unsigned width, const Target &target) {
  OpBuilder builder(loop);
  Emitter emit(builder, loop.getLoc());
  Value begin = loop.getLowerBound();
  Value rounds =
      emit.sub(emit.fold<arith::MaxSIOp>(loop.getUpperBound(), begin), begin);
  Value end = emit.add(begin, emit.bitAnd(rounds, -int64_t(width)));
  emit.forEach(begin, end, width, [&](Value first) {
    coarsen(emit, *loop.getBody(), first,
            {/*step=*/1, width, /*areAdjacent=*/true}, target);
  });
  loop.setLowerBound(end);
}

/// Replaces each `OpT` under `root` by its dimension's value, if it has one.
template <typename OpT>
static void replaceQueries(Operation *root, const Dimensions &values) {
  for (OpT op : collect<OpT>(root))
    if (Value value = values[static_cast<unsigned>(op.getDimension())]) {
      op.getResult().replaceAllUsesWith(value);
      op.erase();
    }
}

namespace {
/// Holds a kernel's code in one op, and copies it from there.
class RegionBody : public KernelBody {
public:
  RegionBody(FunctionOpInterface kernel, ArrayRef<ModifyOp> sites,
             ArrayRef<Value> bases)
      : sites(sites), bases(bases) {
    Block &entry = kernel.front();
    OpBuilder builder(entry.getTerminator());
    code = scf::ExecuteRegionOp::create(builder, kernel.getLoc(), TypeRange());
    Block *block = builder.createBlock(&code.getRegion());
    // Memory is declared once, however many copies of the code there are.
    for (Operation &op : llvm::make_early_inc_range(
             llvm::make_range(entry.begin(), code->getIterator())))
      if (op.getNumOperands() > 0 ||
          !hasSingleEffect<MemoryEffects::Allocate>(&op))
        op.moveBefore(block, block->end());
    scf::YieldOp::create(builder, kernel.getLoc());
  }

  void run(Emitter &emit, const Position &position, Value exists) override {
    if (matchPattern(exists, m_One()))
      return copy(emit, position);
    emit.ifThen(exists, [&] { copy(emit, position); });
  }
  void runAsLaunched(Emitter &emit) override { copy(emit, {}); }

  ModifyOp getModel(unsigned site) override { return sites[site]; }
  Cell getCell(Emitter &emit, unsigned site) override {
    return recompute(emit, Cell::of(sites[site]), code);
  }
  Value getBase(Emitter &emit, unsigned buffer) override {
    return bases[buffer] ? recompute(emit, Cell(bases[buffer]), code).base
                         : Value();
  }

  scf::ExecuteRegionOp code;

private:
  void copy(Emitter &emit, const Position &position) {
    auto clone = cast<scf::ExecuteRegionOp>(emit.builder.clone(*code));
    replaceQueries<gpu::ThreadIdOp>(clone, position.thread);
    replaceQueries<gpu::BlockIdOp>(clone, position.workgroup);
    replaceQueries<gpu::GlobalIdOp>(clone, position.global);
    for (Operation &op : llvm::make_early_inc_range(
             clone.getRegion().front().without_terminator()))
      op.moveBefore(clone);
    clone.erase();
  }

  ArrayRef<ModifyOp> sites;
  ArrayRef<Value> bases;
};
} // namespace

static int64_t privatize(FunctionOpInterface kernel,
                         const FunctionSummary &summary,
                         ArrayRef<ModifyOp> sites, const KernelPlan &plan,
                         const Target &target, const LaunchSizes *sizes) {
  RegionBody body(kernel, sites, summary.bufferBases);
  if (sizes) {
    replaceQueries<gpu::GridDimOp>(body.code, sizes->grid);
    replaceQueries<gpu::BlockDimOp>(body.code, sizes->workgroup);
  }
  OpBuilder builder(body.code);
  Emitter emit(builder, kernel.getLoc());
  int64_t launchBytes = buildDriver(emit, kernel, plan, sizes, body, target);
  body.code.erase();
  IRRewriter rewriter(builder);
  (void)runRegionDCE(rewriter, kernel->getRegions());

  kernel->setAttr(foldedAttrName, builder.getUnitAttr());
  return launchBytes;
}

static void boundThreads(Operation *kernel, const Target &target) {
  StringRef bound = getBackend(target).threadBoundAttribute;
  if (!bound.empty() && !kernel->hasAttr("nvvm.reqntid"))
    kernel->setAttr(bound, Builder(kernel).getDenseI32ArrayAttr(
                               int32_t(target.maxWorkgroupSize)));
}

int64_t gpuatomic::applyPlan(FunctionOpInterface function,
                             const FunctionSummary &summary,
                             const KernelPlan &plan, const Target &target,
                             const LaunchSizes *sizes) {
  SmallVector<ModifyOp> sites = summary.siteOps;
  llvm::MapVector<unsigned, SmallVector<ModifyOp>> registers;
  for (auto [op, site] : llvm::zip(sites, plan.sites))
    if (site.loop)
      registers[site.leader].push_back(std::exchange(op, nullptr));
  for (const auto &[leader, ops] : registers)
    sites[leader] =
        moveToRegister(summary.loopOps[*plan.sites[leader].loop], ops);

  issueTogether(summary, plan, sites, target);
  for (unsigned exchange : plan.guardedExchanges)
    readFirst(CompareExchangeOp(summary.exchangeOps[exchange]));

  for (auto [position, op] : llvm::enumerate(sites))
    if (op)
      tagSite(op, position);
  for (auto [loop, width] : plan.packedLoops)
    pack(cast<scf::ForOp>(summary.loopOps[loop]), width, target);
  int64_t launchBytes = plan.privatizes() ? privatize(function, summary, sites,
                                                      plan, target, sizes)
                                          : 0;
  if (plan.needsThreadBound && !summary.maxThreads)
    boundThreads(function, target);

  for (auto [op, site] : findTaggedSites(function)) {
    untagSite(op);
    // A variant's remaining sites are planned again, as those of any kernel.
    const SitePlan &own = plan.sites[site];
    if (!sizes) {
      issueAlone(op, own, target);
    } else if (own.isCoarsened &&
               summary.sites[site].acrossThreads.isDistinct()) {
      // It is left for when a vector atomic does not fit. Coarsening has hidden
      // that no other lane has its cell.
      markFinal(op);
      op->setAttr(coldAttrName, UnitAttr::get(op.getContext()));
    }
  }
  return launchBytes;
}
