//===- PlanVerifier.cpp - The rules of a launch plan ----------------------===//

#include "IR/Exprs.h"
#include "gpuatomic/IR/Ops.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace gpuatomic;

LogicalResult PlanOp::verifyRegions() {
  if (!isa_and_nonnull<gpu::GPUModuleOp>((*this)->getParentOp()))
    return emitOpError("must be directly in a gpu.module");
  VariantOp last;
  for (Operation &op : getSteps().front()) {
    if (!isa<RequireOp, VariantOp, AfterOp>(op))
      return op.emitOpError("cannot be in a plan");
    if (auto variant = dyn_cast<VariantOp>(op))
      last = variant;
  }
  if (!last || (last.getConditions() && !last.getConditions()->empty()))
    return emitOpError("needs a last variant with no conditions");
  return success();
}

/// The types of the arguments that the user passes, or of those that have
/// `attrName`.
static SmallVector<Type> getArguments(gpu::GPUFuncOp entry,
                                      StringRef attrName = "") {
  SmallVector<Type> types;
  for (auto [i, type] : llvm::enumerate(entry.getArgumentTypes()))
    if (attrName.empty() ? !entry.getArgAttr(i, valueAttrName) &&
                               !entry.getArgAttr(i, scratchAttrName)
                         : !!entry.getArgAttr(i, attrName))
      types.push_back(type);
  return types;
}

static bool isKnown(Expr::Op fact, uint64_t index, uint64_t dimension,
                    ArrayRef<Type> arguments) {
  using Op = Expr::Op;
  if (llvm::is_contained(
          {Op::Units, Op::ScratchLimit, Op::Pass, Op::SharedBytes}, fact))
    return true;
  if (fact == Op::Grid || fact == Op::Block)
    return index < 3;
  if (index >= arguments.size())
    return false;
  auto memref = dyn_cast<MemRefType>(arguments[index]);
  if (fact == Op::Size || fact == Op::Stride)
    return memref && dimension < uint64_t(memref.getRank());
  return isBaseType(arguments[index]) != (fact == Op::Value);
}

static LogicalResult verifyFacts(Operation *op, ArrayRef<Type> arguments) {
  WalkResult result =
      op->getAttrDictionary().walk([&](ExprAttr attr) -> WalkResult {
        bool areKnown = true;
        toExpr(attr).evaluate(
            [&](Expr::Op fact, uint64_t a, uint64_t b) -> uint64_t {
              return areKnown &= isKnown(fact, a, b, arguments);
            });
        if (areKnown)
          return success();
        return op->emitOpError()
               << "asks in " << attr
               << " for something that the launch does not have";
      });
  return failure(result.wasInterrupted());
}

LogicalResult PlanOp::verifySymbolUses(SymbolTableCollection &symbols) {
  gpu::GPUFuncOp first;
  for (Operation &step : getSteps().front()) {
    auto name = step.getAttrOfType<FlatSymbolRefAttr>("entry");
    if (!name)
      continue;
    auto entry = symbols.lookupNearestSymbolFrom<gpu::GPUFuncOp>(*this, name);
    if (!entry || !entry.isKernel())
      return step.emitOpError()
             << "names " << name << ", which is not a kernel of this module";
    first = first ? first : entry;
    if (getArguments(entry) != getArguments(first) ||
        getArguments(entry, scratchAttrName) !=
            getArguments(first, scratchAttrName))
      return step.emitOpError()
             << "names " << name << ", which takes other arguments than @"
             << first.getName();
  }

  SmallVector<Type> arguments = getArguments(first);
  arguments.append(getArguments(first, scratchAttrName));
  return failure((*this)
                     ->walk([&](Operation *op) -> WalkResult {
                       return verifyFacts(op, arguments);
                     })
                     .wasInterrupted());
}
