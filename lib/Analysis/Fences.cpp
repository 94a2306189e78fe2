//===- Fences.cpp - Where a thread may run a fence ------------------------===//

#include "Analysis/Fences.h"

#include "gpuatomic/IR/Ops.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace gpuatomic;

bool gpuatomic::isFence(Operation *op) {
  if (auto fence = dyn_cast<FenceOp>(op))
    return fence.getOrder() != Order::Relaxed;
  if (auto assembly = dyn_cast<LLVM::InlineAsmOp>(op))
    return assembly.getAsmString().contains("fence") ||
           assembly.getAsmString().contains("membar");
  // By its name, since the dialect's header takes long to compile.
  return isa<LLVM::FenceOp>(op) ||
         op->getName().getStringRef() == "nvvm.memory.barrier";
}

static Operation *getFunction(Operation *op) {
  return op->getParentOfType<FunctionOpInterface>();
}

Fences::Fences(Operation *root, function_ref<bool(Operation *)> counts) {
  root->walk([&](Operation *op) {
    if (counts(op))
      fencing.insert(getFunction(op));
    else if (isa<CallOpInterface>(op))
      calling.insert(getFunction(op));
  });
}

bool Fences::mayRunWith(Operation *op) const {
  Operation *function = getFunction(op);
  bool standsAlone =
      function && !calling.contains(function) &&
      (function->hasAttr(gpu::GPUDialect::getKernelFuncAttrName()) ||
       function->hasAttr(unfencedAttrName));
  return standsAlone ? fencing.contains(function) : !fencing.empty();
}
