//===- Combining.cpp - When operands may be merged ------------------------===//

#include "Analysis/Combining.h"

#include "Analysis/Variation.h"
#include "Target/Traits.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace gpuatomic;

bool gpuatomic::needsExactSum(Operation *op) {
  auto modify = dyn_cast<ModifyOp>(op);
  auto update = dyn_cast<UpdateOp>(op);
  // The other kinds give the same result in any order.
  bool isMarked =
      modify ? modify.getReproducible() &&
                   llvm::is_contained({Kind::AddF, Kind::SubF, Kind::MulF},
                                      modify.getKind())
             : update && update.getReproducible();
  // One thread's own updates come in one order.
  return isMarked && getSpaces(cast<AccessOp>(op)) != Space::Private;
}

std::optional<Kind> gpuatomic::getCombiningKind(Kind kind) {
  switch (kind) {
  case Kind::SubI:
    return Kind::AddI;
  case Kind::SubF:
    return Kind::AddF;
  case Kind::NandI:
  case Kind::IncWrap:
  case Kind::DecWrap:
  case Kind::SubUCond:
  case Kind::SubUSat:
  case Kind::Assign:
    return std::nullopt;
  default:
    return kind;
  }
}

StringRef gpuatomic::getCombiningObstacle(ModifyOp op, const Target &target) {
  std::optional<Kind> kind = getCombiningKind(op.getKind());
  if (!kind)
    return "the kind is not associative";
  if (!op.getType().isIntOrIndexOrFloat() || op.getView() != View::Element)
    return "only scalars are combined";
  if (needsExactSum(op))
    return "the sum must be exact";
  bool rounds = kind == Kind::AddF || kind == Kind::MulF;
  bool mustKeepOrder = rounds && !op.hasFastMath(arith::FastMathFlags::reassoc);
  if (op.getOrder() != Order::Relaxed)
    return mustKeepOrder ? "the op is ordered and rounds; --assume-relaxed "
                           "--reassociate would combine them first"
                         : "the op is ordered; --assume-relaxed would combine "
                           "them first";
  if (mustKeepOrder)
    return "each step rounds; --reassociate would combine them first";
  if (rounds && op.getSubnormals() == Subnormals::Preserve &&
      !keepsSubnormals(op.getType(), target))
    return "the target's arithmetic would flush subnormals";
  return "";
}

StringRef gpuatomic::getDeferringObstacle(ModifyOp op, const Target &target) {
  StringRef obstacle = getCombiningObstacle(op, target);
  return obstacle.empty() && !op.use_empty() ? "the old value is used"
                                             : obstacle;
}

bool gpuatomic::canAggregate(ModifyOp op, const Target &target,
                             const Fences &fences) {
  if (op->hasAttr(spreadAttrName))
    return false;
  const SubgroupFeatures &subgroup = target.subgroup;
  if (!subgroup.vote || !subgroup.ballot || !subgroup.shuffle ||
      subgroup.maxSize < 2 || subgroup.maxSize > 64)
    return false;
  auto kernel = op->getParentOfType<gpu::GPUFuncOp>();
  if (kernel && kernel.getKnownBlockSize() == ArrayRef<int32_t>{1, 1, 1})
    return false;
  // An OpenCL CPU runtime's shuffles cost more than the atomics that they might
  // save, unless the indices are known to be the same.
  Invariance acrossWorkgroup = Invariance::acrossWorkgroup();
  if (isOpenCLOnCPU(target) && !llvm::all_of(op.getIndices(), [&](Value index) {
        return acrossWorkgroup.holdsFor(index);
      }))
    return false;
  // Handing out old values needs the lanes to meet again after the atomic. In a
  // loop an NVIDIA warp may split, and its parts may join lanes that hold other
  // masks. The assembler takes `activemask` as uniform, and then does not wait.
  if (!op.use_empty() &&
      (!lanesMeetAgain(target) ||
       chooseStrategy(Request::of(op), target).method > Method::MaskedWord))
    return false;
  // A fence synchronises through its own thread's atomics only.
  if (fences.mayRunWith(op))
    return false;
  return getCombiningObstacle(op, target).empty() &&
         getSpaces(AccessOp(op)) != Space::Private &&
         !Progression().isContiguous(op);
}
