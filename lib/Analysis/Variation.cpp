//===- Variation.cpp - How values differ between threads ------------------===//

#include "Analysis/Variation.h"

#include "gpuatomic/Analysis/Spaces.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace gpuatomic;

static bool isIn(Operation *op, ArrayRef<StringRef> dialects) {
  return llvm::is_contained(dialects, op->getName().getDialectNamespace());
}

bool gpuatomic::mayDependOnLaunch(Operation *op) {
  return isa<LLVM::InlineAsmOp, LLVM::CallIntrinsicOp>(op) ||
         !isIn(op, {"affine", "arith", "builtin", "cf", "complex", "func",
                    "gpuatomic", "index", "llvm", "math", "memref", "ptr",
                    "scf", "ub", "vector"});
}

bool gpuatomic::isPureFunction(Operation *op) {
  return op->getNumRegions() == 0 && isMemoryEffectFree(op) &&
         !mayDependOnLaunch(op) &&
         (op->getNumOperands() > 0 || op->hasTrait<OpTrait::ConstantLike>());
}

bool gpuatomic::isTotalFunction(Operation *op) {
  if (!isPureFunction(op) || !isPure(op))
    return false;
  // Upstream calls some divisions speculatable whatever their divisor.
  APInt divisor;
  if (isa<arith::DivUIOp, arith::DivSIOp, arith::RemUIOp, arith::RemSIOp,
          arith::CeilDivUIOp, arith::CeilDivSIOp, arith::FloorDivSIOp>(op))
    return matchPattern(op->getOperand(1), m_ConstantInt(&divisor)) &&
           divisor.isStrictlyPositive();
  return isIn(op, {"arith", "complex", "memref", "vector"}) ||
         (isIn(op, {"math"}) && !isa<math::IPowIOp>(op)) ||
         isa<LLVM::GEPOp, LLVM::AddrSpaceCastOp, LLVM::ConstantOp>(op);
}

static bool isSameAcrossLaunch(Value value) {
  return isKernelArgument(value) ||
         isa_and_nonnull<gpu::GridDimOp, gpu::BlockDimOp, memref::GetGlobalOp>(
             value.getDefiningOp());
}

Invariance Invariance::acrossLaunch() { return Invariance(isSameAcrossLaunch); }

Invariance Invariance::acrossWorkgroup() {
  return Invariance([](Value value) {
    if (auto argument = dyn_cast<BlockArgument>(value))
      if (auto owner =
              dyn_cast<gpu::GPUFuncOp>(argument.getOwner()->getParentOp()))
        if (llvm::is_contained(owner.getWorkgroupAttributions(), argument))
          return true;
    return isSameAcrossLaunch(value) || value.getDefiningOp<gpu::BlockIdOp>();
  });
}

Invariance Invariance::across(Operation *loop) {
  return Invariance([loop](Value value) {
    return !loop->isAncestor(value.getParentBlock()->getParentOp()) ||
           isa_and_nonnull<gpu::ThreadIdOp, gpu::BlockIdOp, gpu::GlobalIdOp,
                           gpu::BlockDimOp, gpu::GridDimOp,
                           memref::GetGlobalOp>(value.getDefiningOp());
  });
}

/// Fills `known` for `root` and what it is computed from, operands first, so
/// that a long chain of ops cannot overflow the stack.
template <typename T>
static T solve(Value root, DenseMap<Value, T> &known,
               function_ref<ValueRange(Value)> getInputs,
               function_ref<T(Value)> compute) {
  SmallVector<Value> stack = {root};
  while (!stack.empty()) {
    Value value = stack.back();
    size_t depth = stack.size();
    if (!known.contains(value))
      for (Value input : getInputs(value))
        if (!known.contains(input))
          stack.push_back(input);
    if (stack.size() > depth)
      continue;
    stack.pop_back();
    if (!known.contains(value)) {
      T result = compute(value);
      known[value] = result;
    }
  }
  return known[root];
}

bool Invariance::holdsFor(Value root) {
  auto isComputed = [](Value value) {
    return value.getDefiningOp() && isPureFunction(value.getDefiningOp());
  };
  auto getInputs = [&](Value value) {
    return !isLeaf(value) && isComputed(value)
               ? ValueRange(value.getDefiningOp()->getOperands())
               : ValueRange();
  };
  return solve<bool>(root, known, getInputs, [&](Value value) {
    return isLeaf(value) ||
           (isComputed(value) && llvm::all_of(getInputs(value), [&](Value in) {
              return known.lookup(in);
            }));
  });
}

bool Invariance::holdsForAddress(AccessOp op) {
  return holdsFor(op.getBase()) &&
         llvm::all_of(op.getIndices(), [&](Value v) { return holdsFor(v); });
}

using Step = Progression::Step;

static scf::ForOp getLoopOf(Value value) {
  return scf::getForInductionVarOwner(value);
}

Step Progression::getStep(Value root) {
  auto getInputs = [](Value value) -> ValueRange {
    if (scf::ForOp loop = getLoopOf(value))
      return loop->getOperands();
    Operation *op = value.getDefiningOp();
    return op ? ValueRange(op->getOperands()) : ValueRange();
  };
  return solve<Step>(root, known, getInputs,
                     [&](Value value) { return computeStep(value); });
}

Step Progression::computeStep(Value value) {
  if (value == inductionVariable)
    return Step::One;
  if (inductionVariable &&
      !getLoopOf(inductionVariable)
           ->isAncestor(value.getParentBlock()->getParentOp()))
    return Step::Zero;
  if (scf::ForOp loop = getLoopOf(value))
    return known.lookup(loop.getLowerBound());
  Operation *op = value.getDefiningOp();
  if (!op)
    return isa<FunctionOpInterface>(value.getParentBlock()->getParentOp())
               ? Step::Zero
               : Step::Unknown;

  if (isa<gpu::ThreadIdOp, gpu::GlobalIdOp>(op)) {
    auto dimension = op->getAttrOfType<gpu::DimensionAttr>("dimension");
    return !inductionVariable && dimension.getValue() == gpu::Dimension::x
               ? Step::One
               : Step::Zero;
  }
  if (op->getNumRegions() > 0 || isa<AccessOp>(op))
    return Step::Unknown;

  auto steps = llvm::map_to_vector(op->getOperands(),
                                   [&](Value v) { return known.lookup(v); });
  if (llvm::all_of(steps, [](Step step) { return step == Step::Zero; }))
    return Step::Zero;
  if (isa<arith::IndexCastOp, arith::IndexCastUIOp, arith::ExtSIOp,
          arith::ExtUIOp, arith::TruncIOp>(op))
    return steps[0];
  if (isa<arith::AddIOp>(op) && steps[0] == Step::Zero)
    return steps[1];
  if (steps.size() != 2 || steps[0] != Step::One || steps[1] != Step::Zero)
    return Step::Unknown;
  if (isa<arith::AddIOp, arith::SubIOp, arith::RemUIOp, arith::RemSIOp>(op))
    return Step::One;
  return isa<arith::DivUIOp, arith::DivSIOp>(op) ? Step::Zero : Step::Unknown;
}

bool Progression::isShared(AccessOp op) {
  auto stays = [&](Value value) { return getStep(value) == Step::Zero; };
  return stays(op.getBase()) && llvm::all_of(op.getIndices(), stays);
}

bool Progression::isContiguous(AccessOp op) {
  auto memref = dyn_cast<MemRefType>(op.getBase().getType());
  if (!memref || memref.getRank() == 0 || !memref.isLastDimUnitStride())
    return false;
  auto stays = [&](Value value) { return getStep(value) == Step::Zero; };
  return getStep(op.getIndices().back()) == Step::One && stays(op.getBase()) &&
         llvm::all_of(op.getIndices().drop_back(), stays);
}
