//===- Legalize.cpp - Expands ops until each is an instruction ------------===//

#include "gpuatomic/Transforms/Legalize.h"

#include "Analysis/Combining.h"
#include "Analysis/Fences.h"
#include "Analysis/Waits.h"
#include "Transforms/Lanes.h"
#include "Transforms/Legalize/Expander.h"
#include "Transforms/PassDetail.h"
#include "gpuatomic/Transforms/Passes.h"

#include <deque>

namespace gpuatomic {
#define GEN_PASS_DEF_LEGALIZEPASS
#include "gpuatomic/Transforms/Passes.h.inc"
} // namespace gpuatomic

using namespace mlir;
using namespace gpuatomic;

namespace {
enum class Outcome : uint8_t { Legal, Expanded, Refused };
} // namespace

static Outcome legalizeFence(FenceOp op, const Target &target,
                             RewriterBase &rewriter) {
  if (op.getOrder() == Order::Relaxed) {
    rewriter.eraseOp(op);
    return Outcome::Expanded;
  }
  if (op.getOrder() != Order::SeqCst || target.hasSeqCst)
    return Outcome::Legal;
  rewriter.replaceOpWithNewOp<FenceOp>(op, op.getScope(), Order::AcqRel);
  return Outcome::Expanded;
}

/// Tells whether a legal op's space is known only by tracing its base. A back
/// end reads the space from the op.
static bool hidesItsSpace(AccessOp op, const Request &request) {
  return !op.getSpace() && request.spaces.summarize() != Space::Generic &&
         getDeclaredSpace(op.getBase().getType()) == Space::Generic;
}

/// Tells the rewriter of the ops between `previous` and `op`, parents first.
/// scf's builders make an op after its body, but upstream can convert a yield
/// to SPIR-V only after the op around it.
static void announceNewOps(Operation *previous, Operation *op,
                           RewriterBase &rewriter) {
  OpBuilder::Listener *listener = rewriter.getListener();
  if (!listener)
    return;
  Operation *next =
      previous ? previous->getNextNode() : &op->getBlock()->front();
  for (; next != op; next = next->getNextNode())
    next->walk<WalkOrder::PreOrder>([&](Operation *added) {
      listener->notifyOperationInserted(added, {});
    });
}

/// Refuses the clauses that an expansion or an instruction would lose.
static LogicalResult checkClauses(AccessOp op, const Request &request) {
  if (needsExactSum(op)) {
    InFlightDiagnostic error = emitError(op.getLoc())
                               << "this op is marked reproducible, which one "
                                  "atomic cannot be";
    error.attachNote() << "run gpuatomic-exact-sum first";
    return error;
  }
  // A plain access through a pointer has any type, but stays at its address.
  bool isLost = isa<MemRefType>(op.getBase().getType())
                    ? op.getView() != View::Element
                    : op.getView() == View::Word || op.getView() == View::Imag;
  if (isLost && request.spaces == Space::Private)
    return emitError(op.getLoc())
           << "private memory needs no atomics, and takes no view("
           << stringifyEnum(op.getView()) << "); access the element itself";
  return success();
}

namespace {
/// Decides what the loops of a module do about contention.
class ReliefChooser {
public:
  explicit ReliefChooser(Operation *root) : fences(root), waits(root) {}

  Relief choose(AccessOp op, const Request &request, const Target &target);

private:
  /// Relief makes a loop several times as long.
  static constexpr unsigned maxLoopsPerFunction = 64;

  DenseMap<Operation *, unsigned> loops;
  Fences fences;
  Waits waits;
};
} // namespace

Relief ReliefChooser::choose(AccessOp op, const Request &request,
                             const Target &target) {
  const MemoryModel &model = getMemoryModel(target);
  // The threads of one workgroup are too few to make a crowd.
  if (!getTuning(target).collidesInLoops || !hasLaneOps(target) ||
      !request.spaces.contains(Space::Global) ||
      request.scope <= Scope::Workgroup || op->hasAttr(coldAttrName))
    return Relief::None;
  if (!model.laneOpsKeepProgress && waits.mayRunWith(op))
    return Relief::None;
  if (++loops[op->getParentOfType<FunctionOpInterface>()] > maxLoopsPerFunction)
    return Relief::None;
  // An order, or a fence, synchronises only through the thread's own exchange.
  bool mayShare =
      !request.resultUsed && request.order == Order::Relaxed &&
      !op.getIsVolatile() && !fences.mayRunWith(op) &&
      !request.spaces.contains(Space::Private) &&
      (model.alwaysReconverges || target.subgroup.maximalReconvergence);
  return mayShare ? Relief::ShareAndBackOff : Relief::BackOff;
}

/// Applies one expansion, if `op` needs any.
static Outcome legalize(Operation *op, const Target &target, unsigned indexBits,
                        RewriterBase &rewriter, bool mayDeferUses,
                        ReliefChooser *chooser = nullptr) {
  Request request = Request::of(op);
  request.indexBits = indexBits;
  Strategy strategy = chooseStrategy(request, target);
  if (!strategy.isSupported()) {
    (void)emitRefusal(op, request, strategy, target);
    return Outcome::Refused;
  }
  rewriter.setInsertionPoint(op);
  if (auto fence = dyn_cast<FenceOp>(op))
    return legalizeFence(fence, target, rewriter);
  auto access = cast<AccessOp>(op);
  if (failed(checkClauses(access, request)))
    return Outcome::Refused;
  if (strategy.isLegal() && !hidesItsSpace(access, request))
    return Outcome::Legal;

  Operation *previous = op->getPrevNode();
  OpBuilder builder(op);
  bool isLoop = strategy.expansion == Expansion::Loop ||
                strategy.expansion == Expansion::MaskedLoop;
  Relief relief = chooser && isLoop ? chooser->choose(access, request, target)
                                    : Relief::None;
  Expander::Values results = Expander(builder, access, request, target, relief)
                                 .expand(strategy.expansion);
  announceNewOps(previous, op, rewriter);
  if (!request.resultUsed) {
    rewriter.eraseOp(op);
    return Outcome::Expanded;
  }
  // A dialect conversion moves uses only at its end. The cast, which folds
  // away, shows in the meantime that the new op's result is wanted.
  for (Value &result : results)
    if (mayDeferUses && result.getDefiningOp<AccessOp>())
      result = UnrealizedConversionCastOp::create(rewriter, op->getLoc(),
                                                  result.getType(), result)
                   .getResult(0);
  rewriter.replaceOp(op, results);
  return Outcome::Expanded;
}

namespace {
/// Outranks the back ends' patterns, which so see only legal ops.
template <typename OpT>
class Expand : public OpRewritePattern<OpT> {
public:
  Expand(MLIRContext *context, TargetLookup targets, unsigned indexBits)
      : OpRewritePattern<OpT>(context, /*benefit=*/10),
        targets(std::move(targets)), indexBits(indexBits) {
    this->setHasBoundedRewriteRecursion();
  }

  LogicalResult matchAndRewrite(OpT op,
                                PatternRewriter &rewriter) const override {
    const Target *target = targets.find(op);
    return success(target &&
                   legalize(op, *target, indexBits, rewriter,
                            /*mayDeferUses=*/true) == Outcome::Expanded);
  }

private:
  TargetLookup targets;
  unsigned indexBits;
};

/// The atomic ops that are still to be looked at.
struct Worklist : RewriterBase::Listener {
  void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint) override {
    if (isa<AccessOp, FenceOp>(op))
      ops.push_back(op);
  }
  std::deque<Operation *> ops;
};

struct Legalize : TargetPass<gpuatomic::impl::LegalizePassBase<Legalize>> {
  using TargetPass::TargetPass;

  LogicalResult run(const TargetLookup &targets) override {
    Worklist worklist;
    getOperation()->walk(
        [&](Operation *op) { worklist.notifyOperationInserted(op, {}); });
    IRRewriter rewriter(&getContext(), &worklist);
    std::optional<ReliefChooser> chooser;
    if (relieveLoops)
      chooser.emplace(getOperation());
    bool refused = false;
    while (!worklist.ops.empty()) {
      Operation *op = worklist.ops.front();
      worklist.ops.pop_front();
      const Target *target = targets.find(op);
      if (!target)
        return failure();
      Outcome outcome =
          legalize(op, *target, indexBits, rewriter, /*mayDeferUses=*/false,
                   chooser ? &*chooser : nullptr);
      refused |= outcome == Outcome::Refused;
      numExpanded += outcome == Outcome::Expanded;
    }
    return failure(refused);
  }
};
} // namespace

void gpuatomic::populateLegalizePatterns(RewritePatternSet &patterns,
                                         const TargetLookup &targets,
                                         unsigned indexBits) {
  patterns.add<Expand<ModifyOp>, Expand<CompareExchangeOp>, Expand<LoadOp>,
               Expand<StoreOp>, Expand<UpdateOp>, Expand<FenceOp>>(
      patterns.getContext(), targets, indexBits);
}

void gpuatomic::loadExpansionDialects(MLIRContext *context) {
  context->loadDialect<GPUAtomicDialect, arith::ArithDialect,
                       complex::ComplexDialect, LLVM::LLVMDialect,
                       math::MathDialect, memref::MemRefDialect,
                       scf::SCFDialect, vector::VectorDialect>();
}
