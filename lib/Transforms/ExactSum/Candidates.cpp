//===- Candidates.cpp - Which sums can be made exact ----------------------===//

#include "Transforms/ExactSum/Candidates.h"

#include "Analysis/Combining.h"
#include "Analysis/Memory.h"
#include "Transforms/PassDetail.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace gpuatomic;

static InFlightDiagnostic refuse(Operation *op) {
  Request request = Request::of(op);
  return emitError(op->getLoc()) << request.getVerb() << " on " << request.type
                                 << " cannot be made reproducible: ";
}

static FailureOr<BlockArgument> findBuffer(AccessOp op, const Target &target) {
  auto modify = dyn_cast<ModifyOp>(*op);
  if (!modify || modify.getKind() == Kind::MulF)
    return refuse(op) << "only a sum can be exact, and this result depends on "
                         "the order of the threads";
  if (!op->use_empty())
    return refuse(op) << "its old value is used, and depends on the order of "
                         "the threads";
  if (op.getIsVolatile())
    return refuse(op) << "it is volatile, so each addend must reach the cell";
  if (op.getView() != View::Element)
    return refuse(op) << "it has a view; add to the whole element";
  if (getSpaces(op).contains(Space::Workgroup))
    return refuse(op) << "the sum may be in workgroup memory; add straight to "
                         "the global buffer, which the optimiser makes as fast";
  auto origins = getOrigins(op.getBase());
  auto type = dyn_cast<MemRefType>(origins.front().getType());
  if (origins.size() != 1 || !isKernelArgument(origins.front()) || !type ||
      !type.isStrided() ||
      type.getElementType() != getElementTypeOrSelf(op.getAccessType()))
    return refuse(op) << "the location must be in one memref argument of the "
                         "kernel, whose size says how much scratch it needs";

  Request limb;
  limb.kind = Kind::AddI;
  limb.type = IntegerType::get(op.getContext(), 64);
  Strategy strategy = chooseStrategy(limb, target);
  if (!strategy.isSupported())
    return refuse(op) << "an exact sum needs " << strategy.reason << ", which "
                      << target.name << " lacks";
  return cast<BlockArgument>(origins.front());
}

FailureOr<ExactSums> gpuatomic::findExactSums(FunctionOpInterface function,
                                              const Target &target) {
  ExactSums sums;
  bool valid = true;
  function.walk([&](AccessOp op) {
    if (!needsExactSum(op))
      return;
    FailureOr<BlockArgument> buffer = findBuffer(op, target);
    valid &= succeeded(buffer);
    if (succeeded(buffer))
      sums[buffer->getArgNumber()].push_back(cast<ModifyOp>(*op));
  });
  if (!valid)
    return failure();

  for (const auto &[position, ops] : sums) {
    for (OpOperand *use : getMemoryUses(function.getArgument(position))) {
      if (needsExactSum(use->getOwner()))
        continue;
      InFlightDiagnostic error =
          refuse(ops.front()) << "the kernel also reads or writes the buffer, "
                                 "whose sums exist only once it has ended";
      error.attachNote(use->getOwner()->getLoc()) << "the other access is here";
      return error;
    }
  }
  return sums;
}

bool gpuatomic::isRepeatable(FunctionOpInterface kernel) {
  WalkResult walk = kernel.getFunctionBody().walk([](Operation *op) {
    if (needsExactSum(op) || isa<gpu::BarrierOp, FenceOp, LoadOp>(op))
      return WalkResult::advance();
    auto bases = getAccessedBases(op);
    bool writesOutside =
        !bases || (hasEffect<MemoryEffects::Write>(op) &&
                   llvm::any_of(*bases, [](Value base) {
                     return getSpaces(base).contains(Space::Global);
                   }));
    return writesOutside ? WalkResult::interrupt() : WalkResult::advance();
  });
  return !walk.wasInterrupted();
}
