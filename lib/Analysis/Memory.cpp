//===- Memory.cpp - The memory that code touches --------------------------===//

#include "Analysis/Memory.h"

#include "gpuatomic/Analysis/Spaces.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace gpuatomic;

std::optional<SmallVector<Value, 2>>
gpuatomic::getAccessedBases(Operation *op) {
  SmallVector<Value, 2> bases;
  if (op->hasTrait<OpTrait::HasRecursiveMemoryEffects>())
    return bases;
  auto interface = dyn_cast<MemoryEffectOpInterface>(op);
  if (!interface || isa<gpu::BarrierOp>(op))
    return std::nullopt;
  SmallVector<MemoryEffects::EffectInstance> effects;
  interface.getEffects(effects);
  for (const MemoryEffects::EffectInstance &effect : effects) {
    if (!isa<MemoryEffects::Read, MemoryEffects::Write>(effect.getEffect()))
      continue;
    if (!effect.getValue())
      return std::nullopt;
    if (!llvm::is_contained(bases, effect.getValue()))
      bases.push_back(effect.getValue());
  }
  return bases;
}

bool gpuatomic::mayWait(Operation *op) {
  if (isa<LoadOp>(op))
    return getSpaces(cast<AccessOp>(op)) != Space::Private;
  return isa<AccessOp>(op) && !op->use_empty() &&
         op->getParentOfType<scf::WhileOp>();
}

SmallVector<OpOperand *> gpuatomic::getMemoryUses(Value buffer) {
  SmallVector<OpOperand *> uses;
  SmallVector<Value> views = {buffer};
  while (!views.empty()) {
    for (OpOperand &use : views.pop_back_val().getUses()) {
      Operation *user = use.getOwner();
      auto view = dyn_cast<ViewLikeOpInterface>(user);
      if (isa<memref::TransposeOp>(user) ||
          (view && view.getViewSource() == use.get() &&
           !isa<memref::ViewOp>(user)))
        views.push_back(user->getResult(0));
      else if (!isa<memref::DimOp>(user))
        uses.push_back(&use);
    }
  }
  return uses;
}

static bool isWorkgroupAllocation(Operation *op) {
  return isa<memref::AllocOp, memref::AllocaOp, memref::GetGlobalOp>(op) &&
         getDeclaredSpace(op->getResult(0).getType()) == Space::Workgroup;
}

uint64_t gpuatomic::getWorkgroupBytes(gpu::GPUFuncOp kernel) {
  SmallVector<Value> arrays(kernel.getWorkgroupAttributions());
  DenseSet<Attribute> globals;
  llvm::SmallSetVector<Operation *, 4> functions;
  functions.insert(kernel);
  for (size_t next = 0; next < functions.size(); ++next) {
    functions[next]->walk([&](Operation *op) {
      auto call = dyn_cast<CallOpInterface>(op);
      if (Operation *callee = call ? call.resolveCallable() : nullptr)
        functions.insert(callee);
      auto global = dyn_cast<memref::GetGlobalOp>(op);
      if (isWorkgroupAllocation(op) &&
          (!global || globals.insert(global.getNameAttr()).second))
        arrays.push_back(op->getResult(0));
    });
  }
  uint64_t bytes = 0;
  for (Value array : arrays) {
    auto type = cast<MemRefType>(array.getType());
    if (type.hasStaticShape())
      bytes += llvm::alignTo(type.getNumElements() *
                                 getStorageBits(type.getElementType()) / 8,
                             16);
  }
  return bytes;
}
