//===- PrepareKernels.cpp - The form that the other passes read -----------===//

#include "Transforms/PassDetail.h"
#include "Transforms/Prepare/StructureControlFlow.h"
#include "gpuatomic/Analysis/Spaces.h"
#include "gpuatomic/Transforms/Passes.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace gpuatomic {
#define GEN_PASS_DEF_PREPAREKERNELSPASS
#include "gpuatomic/Transforms/Passes.h.inc"
} // namespace gpuatomic

using namespace mlir;
using namespace gpuatomic;

namespace {
/// Inlines helpers, callees first.
class Inliner {
public:
  explicit Inliner(bool inlineAll) : inlineAll(inlineAll) {}

  LogicalResult inlineInto(FunctionOpInterface function);

private:
  /// Helpers that each call the next twice double the code at every level.
  static constexpr size_t maxInlinedOps = 4'000'000;
  static constexpr size_t maxDepth = 256;

  LogicalResult inlineCall(func::CallOp call);

  bool inlineAll;
  SymbolTableCollection symbols;
  DenseSet<Operation *> open, done;
  size_t inlinedOps = 0;
};
} // namespace

LogicalResult Inliner::inlineInto(FunctionOpInterface function) {
  if (done.contains(function))
    return success();
  open.insert(function);
  for (auto call : collect<func::CallOp>(function))
    if (failed(inlineCall(call)))
      return failure();
  open.erase(function);
  done.insert(function);
  return success();
}

LogicalResult Inliner::inlineCall(func::CallOp call) {
  auto callee =
      symbols.lookupNearestSymbolFrom<func::FuncOp>(call, call.getCalleeAttr());
  auto refuse = [&] {
    return emitError(call.getLoc())
           << "the call to '" << call.getCallee() << "' ";
  };
  if (!callee || callee.isExternal())
    return refuse() << "has no function body to run; a kernel links nothing";
  if (open.contains(callee))
    return refuse() << "is recursive, which a GPU kernel cannot be";
  if (open.size() > maxDepth)
    return refuse() << "is more than " << maxDepth << " calls deep";
  if (failed(inlineInto(callee)))
    return failure();
  // What an update's region calls must be seen, to be known to have no effects.
  // SPIR-V returns one value, and a memref is several.
  bool returnsSeveral =
      call.getNumResults() > 1 ||
      llvm::any_of(call.getResultTypes(), llvm::IsaPred<BaseMemRefType>);
  if (callee.getNoInline() && !inlineAll && !returnsSeveral &&
      !call->getParentOfType<UpdateOp>())
    return success();

  Block &body = callee.front();
  body.walk([&](Operation *) { ++inlinedOps; });
  if (inlinedOps > maxInlinedOps)
    return refuse() << "takes the inlined code past " << maxInlinedOps
                    << " ops";
  OpBuilder builder(call);
  IRMapping mapping;
  mapping.map(body.getArguments(), call.getOperands());
  for (Operation &op : body.without_terminator())
    builder.clone(op, mapping);
  for (auto [result, value] :
       llvm::zip(call.getResults(), body.getTerminator()->getOperands()))
    result.replaceAllUsesWith(mapping.lookup(value));
  call.erase();
  return success();
}

/// Refuses a cast to a named space of what is known to be in another.
static LogicalResult checkSpaceCast(Operation *op) {
  if (!isa<memref::MemorySpaceCastOp, LLVM::AddrSpaceCastOp>(op))
    return success();
  std::optional<Space> to = getDeclaredSpace(op->getResult(0).getType());
  SpaceSet from = getSpaces(op->getOperand(0));
  if (!to || to == Space::Generic || from.contains(*to))
    return success();
  InFlightDiagnostic error = emitError(op->getLoc())
                             << "cannot cast from "
                             << stringifyEnum(from.summarize()) << " memory to "
                             << stringifyEnum(*to) << " memory";
  error.attachNote()
      << "cast to generic memory, which has no space in its type, "
         "to use one piece of code for both";
  return error;
}

/// Rewrites `block_id * block_dim + thread_id` as `global_id`.
static LogicalResult formGlobalId(arith::AddIOp op, PatternRewriter &rewriter) {
  for (unsigned side : {0, 1}) {
    auto thread = op->getOperand(side).getDefiningOp<gpu::ThreadIdOp>();
    auto product = op->getOperand(1 - side).getDefiningOp<arith::MulIOp>();
    if (!thread || !product)
      continue;
    for (unsigned factor : {0, 1}) {
      auto id = product->getOperand(factor).getDefiningOp<gpu::BlockIdOp>();
      auto size =
          product->getOperand(1 - factor).getDefiningOp<gpu::BlockDimOp>();
      if (id && size && id.getDimension() == thread.getDimension() &&
          size.getDimension() == thread.getDimension()) {
        rewriter.replaceOpWithNewOp<gpu::GlobalIdOp>(op, thread.getDimension());
        return success();
      }
    }
  }
  return failure();
}

/// Spells the index dialect's arithmetic in `arith`, which the analyses read.
template <typename From, typename To>
static LogicalResult respell(From op, PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<To>(op, op.getLhs(), op.getRhs());
  return success();
}

static LogicalResult simplify(Operation *root) {
  MLIRContext *context = root->getContext();
  RewritePatternSet patterns(context);
  populateAffineToStdConversionPatterns(patterns);
  populateAffineToVectorConversionPatterns(patterns);
  affine::populateAffineExpandIndexOpsPatterns(patterns);
  scf::ExecuteRegionOp::getCanonicalizationPatterns(patterns, context);
  patterns.add(formGlobalId);
  patterns.add(respell<index::AddOp, arith::AddIOp>);
  patterns.add(respell<index::SubOp, arith::SubIOp>);
  patterns.add(respell<index::MulOp, arith::MulIOp>);
  patterns.add(respell<index::DivUOp, arith::DivUIOp>);
  patterns.add(respell<index::RemUOp, arith::RemUIOp>);
  return applyPatternsGreedily(root, std::move(patterns));
}

namespace {
struct PrepareKernels
    : TargetPass<gpuatomic::impl::PrepareKernelsPassBase<PrepareKernels>> {
  using TargetPass::TargetPass;

  LogicalResult prepare(gpu::GPUModuleOp module, const Target &target) {
    if (failed(structureControlFlow(module)))
      return failure();
    Inliner inliner(inlineAll || !target.hasGenericPointers);
    for (auto function : module.getOps<gpu::GPUFuncOp>())
      if (failed(inliner.inlineInto(function)))
        return failure();
    eraseUnusedHelpers(module);

    bool castsAreValid = true;
    module.walk(
        [&](Operation *op) { castsAreValid &= succeeded(checkSpaceCast(op)); });
    return success(castsAreValid && succeeded(simplify(module)));
  }

  static void eraseUnusedHelpers(gpu::GPUModuleOp module) {
    SymbolTable symbols(module);
    llvm::SmallSetVector<Operation *, 8> used;
    for (auto function : module.getOps<gpu::GPUFuncOp>())
      used.insert(function);
    for (size_t next = 0; next < used.size(); ++next)
      for (auto call : collect<func::CallOp>(used[next]))
        used.insert(symbols.lookup(call.getCallee()));
    for (auto helper :
         llvm::make_early_inc_range(module.getOps<func::FuncOp>()))
      if (!used.contains(helper))
        helper.erase();
  }

  LogicalResult run(const TargetLookup &targets) override {
    return forEach<gpu::GPUModuleOp>(
        targets, [&](gpu::GPUModuleOp module, const Target &target) {
          return prepare(module, target);
        });
  }
};
} // namespace
