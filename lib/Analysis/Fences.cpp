//===- Fences.cpp - Where a thread may run a fence ------------------------===//

#include "Analysis/Fences.h"

#include "gpuatomic/IR/Ops.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace gpuatomic;

static FunctionOpInterface getDefinedCallee(CallOpInterface call,
                                            SymbolTableCollection *symbols) {
  auto callee = dyn_cast_or_null<FunctionOpInterface>(
      call.resolveCallableInTable(symbols));
  return callee && !callee.isExternal() ? callee : nullptr;
}

std::optional<BuiltIn> gpuatomic::getBuiltIn(Operation *op) {
  if (auto assembly = dyn_cast<LLVM::InlineAsmOp>(op))
    return classifyAssembly(assembly.getAsmString(),
                            assembly.getHasSideEffects());
  if (auto intrinsic = dyn_cast<LLVM::CallIntrinsicOp>(op))
    return findBuiltIn(intrinsic.getIntrin());
  if (auto call = dyn_cast<CallOpInterface>(op)) {
    if (getDefinedCallee(call, nullptr))
      return std::nullopt;
    auto name = dyn_cast<SymbolRefAttr>(call.getCallableForCallee());
    return name ? findBuiltIn(name.getLeafReference()) : BuiltIn();
  }
  // By their names, since the vendors' headers take long to compile.
  StringRef dialect = op->getName().getDialectNamespace();
  if (llvm::is_contained({"affine", "arith", "builtin", "cf", "complex", "func",
                          "gpu", "gpuatomic", "index", "llvm", "math", "memref",
                          "ptr", "scf", "ub", "vector"},
                         dialect) ||
      isMemoryEffectFree(op))
    return std::nullopt;
  if (dialect != "nvvm")
    return BuiltIn();
  if (auto text = op->getAttrOfType<StringAttr>("ptxCode"))
    return classifyAssembly(text, /*isVolatile=*/true);
  return findBuiltIn(op->getName().getStringRef());
}

LogicalResult gpuatomic::reportUnraisedAtomic(Location loc, StringRef flag) {
  StringRef what = "this atomic is inline assembly or a vendor's built-in, and "
                   "is passed on as it is written";
  if (!flag.empty())
    return emitError(loc) << what << ", so " << flag << " cannot cover it";
  emitWarning(loc) << what << ": it is neither checked nor optimised";
  return success();
}

bool gpuatomic::isFence(Operation *op) {
  if (auto fence = dyn_cast<FenceOp>(op))
    return fence.getOrder() != Order::Relaxed;
  std::optional<BuiltIn> builtIn = getBuiltIn(op);
  return isa<LLVM::FenceOp>(op) || (builtIn && builtIn->mayFence());
}

static Operation *getFunction(Operation *op) {
  return op->getParentOfType<FunctionOpInterface>();
}

Fences::Fences(Operation *root, function_ref<bool(Operation *)> counts) {
  SymbolTableCollection symbols;
  root->walk([&](Operation *op) {
    auto call = dyn_cast<CallOpInterface>(op);
    if (Operation *callee = call ? getDefinedCallee(call, &symbols) : nullptr)
      reach.addCall(getFunction(op), callee);
    else if (counts(op))
      reach.addFence(getFunction(op));
  });
  reach.propagate();
}

bool Fences::mayRunWith(Operation *op) const {
  Operation *function = getFunction(op);
  return (function && function->hasAttr(fencedAttrName)) ||
         reach.mayRunFence(function);
}
