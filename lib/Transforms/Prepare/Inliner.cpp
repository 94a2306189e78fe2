//===- Inliner.cpp - Helpers in the place of their calls ------------------===//

#include "Transforms/Prepare/Inliner.h"

#include "Analysis/Combining.h"
#include "IR/Collect.h"
#include "Transforms/Collectives/Collectives.h"
#include "Transforms/Ordinary/Ordinary.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace gpuatomic;

namespace {
/// Inlines helpers, callees first.
class Inliner {
public:
  Inliner(const Target &target, bool inlineAll)
      : target(target), inlineAll(inlineAll) {}

  LogicalResult inlineInto(FunctionOpInterface function);

private:
  /// Helpers that each call the next twice double the code at every level.
  static constexpr size_t maxInlinedOps = 4'000'000;
  static constexpr size_t maxDepth = 256;

  LogicalResult inlineCall(func::CallOp call);
  bool mustInline(func::CallOp call, func::FuncOp callee) const;

  const Target &target;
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

/// Tells whether `op` is lowered with the help of the kernel around it.
static bool needsKernel(Operation *op) {
  return needsExactSum(op) || isCollective(op) ||
         isa<cf::AssertOp, gpu::DynamicSharedMemoryOp>(op);
}

bool Inliner::mustInline(func::CallOp call, func::FuncOp callee) const {
  // SPIR-V returns one value, and a memref is several.
  if (call.getNumResults() > 1 ||
      llvm::any_of(call.getResultTypes(), llvm::IsaPred<BaseMemRefType>))
    return true;
  auto isForeign = [&](Type type) {
    auto vector = dyn_cast<VectorType>(type);
    return vector && (!isNativeVector(vector, target) ||
                      isOddInteger(vector.getElementType()));
  };
  if (llvm::any_of(call.getOperandTypes(), isForeign) ||
      llvm::any_of(call.getResultTypes(), isForeign))
    return true;
  // What an update's region calls must be seen to have no effects.
  return call->getParentOfType<UpdateOp>() ||
         llvm::any_of(collect<Operation *>(callee), needsKernel);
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
  if (callee.getNoInline() && !inlineAll && !mustInline(call, callee))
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

static void eraseUnusedHelpers(gpu::GPUModuleOp module) {
  SymbolTable symbols(module);
  llvm::SmallSetVector<Operation *, 8> used;
  for (auto function : module.getOps<gpu::GPUFuncOp>())
    used.insert(function);
  for (size_t next = 0; next < used.size(); ++next)
    for (auto call : collect<func::CallOp>(used[next]))
      used.insert(symbols.lookup(call.getCallee()));
  for (auto helper : llvm::make_early_inc_range(module.getOps<func::FuncOp>()))
    if (!used.contains(helper))
      helper.erase();
}

LogicalResult gpuatomic::inlineHelpers(gpu::GPUModuleOp module,
                                       const Target &target, bool inlineAll) {
  Inliner inliner(target, inlineAll || !target.hasGenericPointers);
  for (auto function : module.getOps<gpu::GPUFuncOp>())
    if (failed(inliner.inlineInto(function)))
      return failure();
  eraseUnusedHelpers(module);
  return success();
}
