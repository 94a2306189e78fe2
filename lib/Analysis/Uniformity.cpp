//===- Uniformity.cpp - How values differ between threads -----------------===//

#include "Analysis/Uniformity.h"

#include "gpuatomic/Analysis/Spaces.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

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

Invariance Invariance::acrossWorkgroups() {
  return Invariance([](Value value) {
    return isSameAcrossLaunch(value) || value.getDefiningOp<gpu::ThreadIdOp>();
  });
}

Invariance Invariance::acrossThreadsInStep() {
  Invariance invariance = acrossThreads();
  invariance.followsCounters = true;
  return invariance;
}

Invariance Invariance::acrossThreads() {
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

static scf::ForOp getLoopOf(Value value) {
  return scf::getForInductionVarOwner(value);
}

bool Invariance::holdsFor(Value root) {
  auto isComputed = [&](Value value) {
    return value.getDefiningOp() ? isPureFunction(value.getDefiningOp())
                                 : followsCounters && getLoopOf(value);
  };
  auto getInputs = [&](Value value) -> ValueRange {
    if (isLeaf(value) || !isComputed(value))
      return {};
    if (scf::ForOp loop = getLoopOf(value))
      return loop->getOperands().take_front(loop.getNumControlOperands());
    return value.getDefiningOp()->getOperands();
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

StrideEstimate StrideAnalysis::get(Value root) {
  auto getInputs = [](Value value) -> ValueRange {
    if (scf::ForOp loop = getLoopOf(value))
      return loop->getOperands();
    Operation *op = value.getDefiningOp();
    return op ? ValueRange(op->getOperands()) : ValueRange();
  };
  return solve<StrideEstimate>(root, known, getInputs,
                               [&](Value value) { return compute(value); });
}

StrideEstimate StrideAnalysis::compute(Value value) {
  APInt constant;
  if (value == inductionVariable)
    return StrideEstimate::ofIndex();
  if (matchPattern(value, m_ConstantInt(&constant)) &&
      constant.isSignedIntN(64))
    return StrideEstimate::ofConstant(constant.getSExtValue());
  if (inductionVariable &&
      !getLoopOf(inductionVariable)
           ->isAncestor(value.getParentBlock()->getParentOp()))
    return {};
  if (scf::ForOp loop = getLoopOf(value))
    return known.lookup(loop.getLowerBound()).count();
  if (Operation *op = value.getDefiningOp())
    return computeResult(op);
  return isa<FunctionOpInterface>(value.getParentBlock()->getParentOp())
             ? StrideEstimate()
             : StrideEstimate::unknown();
}

StrideEstimate StrideAnalysis::computeResult(Operation *op) {
  if (isa<gpu::ThreadIdOp, gpu::GlobalIdOp, gpu::BlockIdOp, gpu::LaneIdOp>(
          op)) {
    auto dimension = op->getAttrOfType<gpu::DimensionAttr>("dimension");
    bool isAlongX = !dimension || dimension.getValue() == gpu::Dimension::x;
    StrideEstimate id =
        !inductionVariable && isAlongX && !isa<gpu::BlockIdOp>(op)
            ? StrideEstimate::ofIndex()
            : StrideEstimate();
    id.followsThread = !isa<gpu::BlockIdOp>(op);
    id.followsGrid = id.followsPlace = isa<gpu::GlobalIdOp, gpu::BlockIdOp>(op);
    return id;
  }
  if (op->getNumRegions() > 0 || isa<AccessOp>(op))
    return StrideEstimate::unknown();

  auto in = llvm::map_to_vector(op->getOperands(),
                                [&](Value v) { return known.lookup(v); });
  StrideEstimate mixed;
  for (const StrideEstimate &operand : in)
    mixed = mixed.mix(operand);
  return TypeSwitch<Operation *, StrideEstimate>(op)
      .Case<arith::IndexCastOp, arith::IndexCastUIOp, arith::ExtSIOp,
            arith::ExtUIOp, arith::TruncIOp, LLVM::AddrSpaceCastOp>(
          [&](auto) { return in[0]; })
      .Case([&](arith::AddIOp) { return in[0].add(in[1]); })
      .Case([&](arith::SubIOp) { return in[0].subtract(in[1]); })
      .Case([&](arith::MulIOp) { return in[0].multiply(in[1]); })
      .Case<arith::DivUIOp, arith::DivSIOp>(
          [&](auto) { return in[0].divide(in[1]); })
      .Case<arith::RemUIOp, arith::RemSIOp>(
          [&](auto) { return in[0].remainder(in[1]); })
      .Case([&](LLVM::GEPOp gep) {
        return gep.getIndices().size() == 1 && in.size() == 2 ? in[0].add(in[1])
                                                              : mixed;
      })
      .Case<memref::LoadOp, LLVM::LoadOp>([&](auto) {
        return mixed.load(getSpaces(op->getOperand(0)) == Space::Workgroup);
      })
      .Default(mixed);
}

StrideEstimate StrideAnalysis::getForAddress(Value base, ValueRange indices) {
  StrideEstimate address = get(base);
  auto memref = dyn_cast<MemRefType>(base.getType());
  for (auto [i, index] : llvm::enumerate(indices)) {
    bool isDense =
        int64_t(i) + 1 == memref.getRank() && memref.isLastDimUnitStride();
    address = address.add(isDense ? get(index) : get(index).multiply({}));
  }
  return address;
}
