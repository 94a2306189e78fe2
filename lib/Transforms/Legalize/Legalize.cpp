//===- Legalize.cpp - Expands ops until each is an instruction ------------===//

#include "gpuatomic/Transforms/Legalize.h"

#include "Analysis/Combining.h"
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

/// Applies one expansion, if `op` needs any.
static Outcome legalize(Operation *op, const Target &target, unsigned indexBits,
                        RewriterBase &rewriter,
                        RetryPolicyChooser *chooser = nullptr) {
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

  bool isLoop = strategy.expansion == Expansion::Loop ||
                strategy.expansion == Expansion::MaskedLoop;
  RetryPolicy policy = chooser && isLoop
                           ? chooser->choose(access, request, target)
                           : RetryPolicy::None;
  Expander::Values results = Expander(rewriter, access, request, target, policy)
                                 .expand(strategy.expansion);
  if (!request.resultUsed) {
    rewriter.eraseOp(op);
    return Outcome::Expanded;
  }
  rewriter.replaceOp(op, results);
  // A dialect conversion moves the uses only at its end.
  for (Value result : results)
    if (auto added = result.getDefiningOp<AccessOp>();
        added && added->use_empty())
      rewriter.modifyOpInPlace(added, [&] {
        added->setAttr(resultUsedAttrName, rewriter.getUnitAttr());
      });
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
    if (!target)
      return rewriter.notifyMatchFailure(op, "has no target");
    Outcome outcome = legalize(op, *target, indexBits, rewriter);
    if (outcome == Outcome::Expanded)
      return success();
    return rewriter.notifyMatchFailure(op, outcome == Outcome::Legal
                                               ? "is one instruction already"
                                               : "is beyond the target");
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
    std::optional<RetryPolicyChooser> chooser;
    if (backOff)
      chooser.emplace(getOperation());
    bool refused = false;
    while (!worklist.ops.empty()) {
      Operation *op = worklist.ops.front();
      worklist.ops.pop_front();
      const Target *target = targets.find(op);
      if (!target)
        return failure();
      Outcome outcome = legalize(op, *target, indexBits, rewriter,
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
