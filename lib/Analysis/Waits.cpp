//===- Waits.cpp - Where a thread may wait for another --------------------===//

#include "Analysis/Waits.h"

#include "Analysis/Combining.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace gpuatomic;

bool gpuatomic::readsOtherThreads(Operation *op) {
  if (auto load = dyn_cast<LLVM::LoadOp>(op))
    return load.getVolatile_();
  // The optimiser's own atomics wait for nothing.
  auto access = dyn_cast<AccessOp>(op);
  return access && !op->use_empty() && !op->hasAttr(spreadAttrName) &&
         getSpaces(access) != Space::Private;
}

static bool mayWait(Region &region, bool isInLoop) {
  isInLoop |= !region.empty() && !region.hasOneBlock();
  return llvm::any_of(region.getOps(), [&](Operation &op) {
    return isa<CallOpInterface>(op) || (isInLoop && readsOtherThreads(&op)) ||
           llvm::any_of(op.getRegions(), [&](Region &inner) {
             return mayWait(inner, isInLoop || isa<scf::WhileOp>(op));
           });
  });
}

Waits::Waits(Operation *root) {
  root->walk([&](FunctionOpInterface function) {
    if (function->hasAttr(waitlessAttrName) ||
        (isa<gpu::GPUFuncOp>(*function) &&
         !mayWait(function.getFunctionBody(), /*isInLoop=*/false)))
      waitless.insert(function);
  });
}

bool Waits::mayRunWith(Operation *op) const {
  auto function = dyn_cast<FunctionOpInterface>(op);
  return !waitless.contains(
      function ? function : op->getParentOfType<FunctionOpInterface>());
}
