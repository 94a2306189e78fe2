//===- SubgroupOps.cpp - Subgroup ops as ballots and shuffles -------------===//

#include "Transforms/Collectives/Collectives.h"

#include "Target/Backend.h"
#include "Transforms/Combine.h"
#include "Transforms/FloatFormat.h"
#include "Transforms/Lanes.h"
#include "Transforms/PassDetail.h"
#include "gpuatomic/Transforms/Passes.h"
#include "llvm/ADT/TypeSwitch.h"

namespace gpuatomic {
#define GEN_PASS_DEF_EXPANDSUBGROUPOPSPASS
#include "gpuatomic/Transforms/Passes.h.inc"
} // namespace gpuatomic

using namespace mlir;
using namespace gpuatomic;

using Values = Emitter::Values;
using Reduction = gpu::AllReduceOperation;

namespace {
class SubgroupExpander {
public:
  SubgroupExpander(OpBuilder &builder, Location loc, const Target &target,
                   bool keepsReductions)
      : emit(builder, loc), target(target), keepsReductions(keepsReductions) {}

  /// Gives what replaces `op`, or nothing if it can stay.
  Values expand(Operation *op);
  /// Tells whether one SPIR-V instruction does the reduction.
  bool isInstruction(gpu::SubgroupReduceOp op) const;

private:
  Value getFirstLanes(Value width, Value lane);
  Values expand(gpu::ShuffleOp op);
  Values expand(gpu::RotateOp op);
  Values expand(gpu::SubgroupBroadcastOp op);
  Values expandQuery(Operation *op, int64_t size);

  Value reduce(gpu::SubgroupReduceOp op, Reduction how, Value value);
  Value reduceRanks(gpu::SubgroupReduceOp op, Reduction how, Value value);
  Value exchangeHalves(gpu::SubgroupReduceOp op, Kind kind, Value value,
                       Value lanes, bool isFull);

  Emitter emit;
  const Target &target;
  bool keepsReductions;
};
} // namespace

/// The first `width` lanes. A lane past them is alone.
Value SubgroupExpander::getFirstLanes(Value width, Value lane) {
  Type type = getMaskType(emit, target);
  int64_t bits = type.getIntOrFloatBitWidth();
  Value first =
      emit.shr(-1, emit.resize(emit.sub(bits, emit.min(width, bits)), type));
  return emit.select(emit.lt(lane, width), first, getLaneBit(emit, lane, type));
}

Values SubgroupExpander::expand(gpu::ShuffleOp op) {
  Value lane = getLane(emit);
  ShuffleSource source = getSource(emit, op, lane);
  // A width that is not a constant may turn out larger than the subgroup.
  if (getNamedLanes(op) == 0) {
    unsigned fixed = getBackend(target).fixedSubgroupSize;
    Value size = fixed ? emit.index(fixed)
                       : emit.create<gpu::SubgroupSizeOp>(nullptr).getResult();
    Value exists = emit.lt(source.lane, emit.resize(size, lane.getType()));
    source = {emit.select(exists, source.lane, lane),
              emit.bitAnd(exists, source.isValid)};
  }
  return {buildShuffle(emit, op.getValue(), source.lane,
                       getFirstLanes(op.getWidth(), lane)),
          source.isValid};
}

Values SubgroupExpander::expand(gpu::RotateOp op) {
  Value lane = getLane(emit);
  Value width = emit.constant(lane.getType(), op.getWidth());
  Value isValid = emit.lt(lane, width);
  Value source = emit.rem(emit.add(lane, op.getOffset()), width);
  return {buildShuffle(emit, op.getValue(), emit.select(isValid, source, lane),
                       getFirstLanes(width, lane)),
          isValid};
}

Values SubgroupExpander::expand(gpu::SubgroupBroadcastOp op) {
  Value lanes = getActiveLanes(emit, target), source = op.getLane();
  if (!source)
    source = emit.highestBit(emit.bitAnd(lanes, emit.sub(int64_t(0), lanes)));
  return {buildShuffle(emit, op.getSrc(), source, lanes)};
}

Values SubgroupExpander::expandQuery(Operation *op, int64_t size) {
  if (isa<gpu::SubgroupIdOp>(op))
    return {emit.div(getLinearThreadId(emit), size)};
  if (isa<gpu::NumSubgroupsOp>(op))
    return {emit.div(emit.add(getWorkgroupThreads(emit), size - 1), size)};
  return {emit.index(size)};
}

bool SubgroupExpander::isInstruction(gpu::SubgroupReduceOp op) const {
  // These are all that OpenCL's uniform groups have.
  bool isBasic = !llvm::is_contained(
      {Reduction::MUL, Reduction::AND, Reduction::OR, Reduction::XOR},
      op.getOp());
  return keepsReductions && isBasic && !op.getClusterSize() &&
         (target.subgroup.arithmetic ||
          (op.getUniform() && getBackend(target).hasUniformReductions));
}

/// A butterfly. After each step the lanes of a block hold the block's total, so
/// any active lane of the other half will do, and gaps do no harm.
Value SubgroupExpander::exchangeHalves(gpu::SubgroupReduceOp op, Kind kind,
                                       Value value, Value lanes, bool isFull) {
  Value lane = getLane(emit);
  uint64_t end = op.getClusterSize() ? getNamedLanes(op)
                                     : uint64_t(target.subgroup.maxSize);
  // The lanes of the block that holds lane 0, and the bits in which they
  // differ.
  uint64_t block = 1, done = 0;
  for (uint64_t bit = op.getClusterStride(); bit < end; bit *= 2) {
    Value source = emit.bitXor(lane, bit), exists = emit.boolean(true);
    if (!isFull) {
      Value first = emit.resize(emit.bitAnd(source, ~done), lanes.getType());
      Value others = emit.bitAnd(lanes, emit.shl(block, first));
      exists = emit.ne(others, 0);
      source = emit.select(exists, emit.highestBit(others), lane);
    }
    Value theirs = buildShuffle(emit, value, source, lanes);
    value = emit.select(exists, buildCombine(emit, kind, value, theirs), value);
    block |= block << bit;
    done |= bit;
  }
  return value;
}

/// Takes a float minimum or maximum on integers of the same order, in which a
/// NaN wins or loses as the kind says. A driver's own would drop it.
Value SubgroupExpander::reduceRanks(gpu::SubgroupReduceOp op, Reduction how,
                                    Value value) {
  FloatFormat format(value.getType());
  auto flip = [&](Value bits) {
    return emit.select(emit.ltSigned(bits, 0),
                       emit.bitXor(bits, format.getMagnitudeMask()), bits);
  };
  bool isMax = how == Reduction::MAXIMUMF || how == Reduction::MAXNUMF;
  bool nanWins = how == Reduction::MAXIMUMF || how == Reduction::MINIMUMF;
  Value bits = emit.toBits(value);
  // Both ends of the integers are NaNs again when they are flipped back.
  Value rank = emit.select(format.isNaN(emit, bits),
                           isMax == nanWins ? format.getMagnitudeMask()
                                            : format.getSignBit(),
                           flip(bits));
  Value best = reduce(op, isMax ? Reduction::MAXSI : Reduction::MINSI, rank);
  return emit.fromBits(flip(best), value.getType());
}

Value SubgroupExpander::reduce(gpu::SubgroupReduceOp op, Reduction how,
                               Value value) {
  Type type = value.getType();
  bool isFloat = isa<FloatType>(type);
  if (isFloat && how != Reduction::ADD && how != Reduction::MUL)
    return reduceRanks(op, how, value);
  if (getStorageBits(type) < 32 && isFloat) {
    Value wide = emit.create<arith::ExtFOp>(emit.builder.getF32Type(), value);
    return emit.create<arith::TruncFOp>(type, reduce(op, how, wide));
  }
  if (getStorageBits(type) < 32) {
    // Copies of the sign keep the unsigned order too.
    Value wide = emit.resize(value, emit.getInt(32), /*isSigned=*/true);
    return emit.resize(reduce(op, how, wide), type);
  }
  if (isInstruction(op))
    return emit.create<gpu::SubgroupReduceOp>(
        value, how, /*uniform=*/!target.subgroup.arithmetic);

  // A ballot among all lanes makes those of a uniform op meet.
  Type mask = getMaskType(emit, target);
  Value lanes = op.getUniform() ? emit.create<BallotOp>(emit.boolean(true),
                                                        emit.constant(mask, -1))
                                : getActiveLanes(emit, target);
  auto butterfly = [&](bool isFull) {
    return [&, isFull]() -> Values {
      return {exchangeHalves(op, getKind(how, type), value, lanes, isFull)};
    };
  };
  if (!getBackend(target).fixedSubgroupSize)
    return butterfly(false)()[0];
  return emit.ifElse(emit.eq(lanes, -1), butterfly(true), butterfly(false))[0];
}

Values SubgroupExpander::expand(Operation *op) {
  unsigned fixedSize = getBackend(target).fixedSubgroupSize;
  return TypeSwitch<Operation *, Values>(op)
      .Case<gpu::ShuffleOp, gpu::RotateOp, gpu::SubgroupBroadcastOp>(
          [&](auto typed) { return expand(typed); })
      .Case([&](gpu::SubgroupReduceOp typed) {
        return Values{reduce(typed, typed.getOp(), typed.getValue())};
      })
      .Case<gpu::SubgroupIdOp, gpu::NumSubgroupsOp, gpu::SubgroupSizeOp>(
          [&](auto) {
            return fixedSize ? expandQuery(op, fixedSize) : Values();
          })
      .Default(Values());
}

static LogicalResult checkCollective(Operation *op, bool isInstruction,
                                     const Target &target) {
  Type type = op->getOperand(0).getType();
  if (!type.isIntOrIndexOrFloat() || getStorageBits(type) > 64 ||
      isa<gpu::AllReduceOp>(op))
    return emitError(op->getLoc())
           << op->getName() << " cannot be compiled for " << type
           << " in this place; use scalars of up to 64 bits, in a gpu.func";
  if (!isInstruction && !hasLaneOps(target))
    return emitError(op->getLoc())
           << op->getName() << " needs subgroup ballots and shuffles among at "
           << "most 64 threads, which " << target.name << " lacks";
  if (getNamedLanes(op) > target.subgroup.maxSize)
    return emitError(op->getLoc())
           << op->getName() << " needs subgroups of " << getNamedLanes(op)
           << " threads, and " << target.name << " has at most "
           << target.subgroup.maxSize;
  return success();
}

/// Notes on `function` that its subgroups need `lanes` lanes, if the driver
/// could make them narrower.
static void requireLanes(FunctionOpInterface function, uint64_t lanes,
                         const Target &target) {
  if (lanes <= 1 || getBackend(target).fixedSubgroupSize)
    return;
  // Only the size that a target names is known to exist.
  const SubgroupFeatures &subgroup = target.subgroup;
  uint64_t smallest = subgroup.minSize ? subgroup.minSize : subgroup.maxSize;
  function->setAttr(subgroupSizeAttrName,
                    Builder(function).getI32IntegerAttr(
                        std::max(llvm::bit_ceil(lanes), smallest)));
}

namespace {
struct ExpandSubgroupOps
    : TargetPass<
          gpuatomic::impl::ExpandSubgroupOpsPassBase<ExpandSubgroupOps>> {
  using TargetPass::TargetPass;

  LogicalResult expand(FunctionOpInterface function, const Target &target) {
    IRRewriter rewriter(&getContext());
    uint64_t lanes = 0;
    for (Operation *op : collect<Operation *>(function)) {
      rewriter.setInsertionPoint(op);
      SubgroupExpander expander(rewriter, op->getLoc(), target, keepReductions);
      auto reduction = dyn_cast<gpu::SubgroupReduceOp>(op);
      if (isCollective(op) &&
          failed(checkCollective(
              op, reduction && expander.isInstruction(reduction), target)))
        return failure();
      lanes = std::max(lanes, getNamedLanes(op));
      if (Values results = expander.expand(op); !results.empty())
        rewriter.replaceOp(op, results);
    }
    requireLanes(function, lanes, target);
    return success();
  }

  LogicalResult run(const TargetLookup &targets) override {
    return forEach<FunctionOpInterface>(
        targets, [&](FunctionOpInterface function, const Target &target) {
          return expand(function, target);
        });
  }
};
} // namespace
