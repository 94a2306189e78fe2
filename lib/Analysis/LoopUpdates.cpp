//===- LoopUpdates.cpp - When a loop's atomics may merge ------------------===//

#include "Analysis/LoopUpdates.h"

#include "Analysis/Memory.h"
#include "Analysis/Variation.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace gpuatomic;

/// Tells whether each op in `loop` is `harmless`, or keeps away from `base`.
static bool keepsAway(scf::ForOp loop, Value base,
                      function_ref<bool(Operation *)> harmless) {
  WalkResult walk = loop.walk([&](Operation *op) {
    auto bases = getAccessedBases(op);
    // Another thread may be waiting for an update before it lets this one go
    // on.
    bool clashes =
        !bases || mayWait(op) || llvm::any_of(*bases, [&](Value other) {
          return mayOverlap(base, other);
        });
    return clashes && !harmless(op) ? WalkResult::interrupt()
                                    : WalkResult::advance();
  });
  return !walk.wasInterrupted();
}

bool LoopAccumulation::leavesAlone(scf::ForOp loop, ModifyOp op,
                                   const Target &target) {
  std::optional<Kind> kind = getCombiningKind(op.getKind());
  auto [entry, isNew] = known.try_emplace(
      {loop, op.getBase(), op.getType(), static_cast<unsigned>(*kind)});
  if (isNew)
    entry->second = keepsAway(loop, op.getBase(), [&](Operation *other) {
      auto modify = dyn_cast<ModifyOp>(other);
      return modify && modify.getType() == op.getType() &&
             getCombiningKind(modify.getKind()) == kind &&
             getDeferringObstacle(modify, target).empty();
    });
  return entry->second;
}

scf::ForOp LoopAccumulation::findLoop(ModifyOp op, const Target &target) {
  if (!getDeferringObstacle(op, target).empty() ||
      getSpaces(AccessOp(op)).contains(Space::Private))
    return nullptr;
  scf::ForOp found;
  for (auto loop = op->getParentOfType<scf::ForOp>();
       loop && Invariance::across(loop).holdsForAddress(op) &&
       leavesAlone(loop, op, target);
       loop = loop->getParentOfType<scf::ForOp>())
    found = loop;
  return found;
}

unsigned gpuatomic::getPackingWidth(ModifyOp op, const Target &target) {
  if (!op.use_empty() || op.getOrder() != Order::Relaxed ||
      op.getView() != View::Element)
    return 1;
  Request request = Request::of(op);
  request.kind = getCombiningKind(request.kind).value_or(request.kind);
  return getWidestAdd(request, target);
}

unsigned gpuatomic::getPackingWidth(scf::ForOp loop, const Target &target) {
  if (!isOneInteger(loop.getStep()) || loop.getNumResults() > 0 ||
      !loop.getInductionVar().getType().isIndex() || loop.getUnsignedCmp())
    return 1;

  unsigned width = 1;
  Progression progression(loop.getInductionVar());
  WalkResult walk = loop.getBody()->walk([&](Operation *op) {
    if (isa<scf::IfOp, memref::LoadOp>(op) ||
        (op->getNumRegions() == 0 && isMemoryEffectFree(op)))
      return WalkResult::advance();
    // Rounds are interleaved, so each op's updates must stay among themselves.
    auto modify = dyn_cast<ModifyOp>(op);
    if (!modify || !modify.use_empty() || modify.getOrder() != Order::Relaxed ||
        !keepsAway(loop, modify.getBase(),
                   [&](Operation *other) { return other == op; }))
      return WalkResult::interrupt();
    if (progression.isContiguous(modify))
      width = std::max(width, getPackingWidth(modify, target));
    return WalkResult::advance();
  });
  return walk.wasInterrupted() ? 1 : width;
}
