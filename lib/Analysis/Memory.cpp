//===- Memory.cpp - The memory that code touches --------------------------===//

#include "Analysis/Memory.h"

#include "Bundle/Shorthand.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace gpuatomic;

Memories gpuatomic::getMemories(SpaceSet spaces) {
  return {spaces.contains(Space::Global), spaces.contains(Space::Workgroup),
          spaces.contains(Space::Private)};
}

/// True for an alloca or an attribution.
static bool isDeclaredLocally(Value origin) {
  auto argument = dyn_cast<BlockArgument>(origin);
  if (!argument)
    return isa<memref::AllocaOp, LLVM::AllocaOp>(origin.getDefiningOp());
  return argument.getOwner()->isEntryBlock() &&
         isa<gpu::GPUFuncOp>(argument.getOwner()->getParentOp()) &&
         argument.getArgNumber() >=
             cast<gpu::GPUFuncOp>(argument.getOwner()->getParentOp())
                 .getNumArguments();
}

static Origin describeOrigin(Value value) {
  Origin origin;
  origin.object = value.getAsOpaquePointer();
  auto argument = dyn_cast<BlockArgument>(value);
  Operation *op = value.getDefiningOp();
  if (isKernelArgument(value)) {
    auto kernel = cast<gpu::GPUFuncOp>(argument.getOwner()->getParentOp());
    origin.kind = Origin::Kind::Argument;
    origin.parameter = argument.getArgNumber();
    origin.isRestrict = !!kernel.getArgAttr(
        argument.getArgNumber(), LLVM::LLVMDialect::getNoAliasAttrName());
  } else if (auto global = dyn_cast_or_null<memref::GetGlobalOp>(op)) {
    origin.kind = Origin::Kind::Variable;
    origin.object = global.getNameAttr().getAsOpaquePointer();
  } else if (isDeclaredLocally(value)) {
    origin.kind = Origin::Kind::Local;
  }
  return origin;
}

Footprint gpuatomic::getFootprint(Value base) {
  Footprint footprint;
  for (Value origin : getOrigins(base))
    footprint.origins.push_back(describeOrigin(origin));
  footprint.memories = getMemories(getSpaces(base));
  return footprint;
}

bool gpuatomic::mayOverlap(Value a, Value b) {
  return mayOverlap(getFootprint(a), getFootprint(b),
                    /*argumentsAreDisjoint=*/false);
}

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

Expr gpuatomic::getSpan(BlockArgument buffer) {
  using namespace launch;
  auto type = cast<MemRefType>(buffer.getType());
  uint64_t index = buffer.getArgNumber();
  Expr cells = fact(Expr::Op::Cells, index);
  if (type.getLayout().isIdentity())
    return cells;
  Expr last = minimum(cells, 1);
  for (int64_t i = 0; i < type.getRank(); ++i)
    last = last + (apply(Expr::Op::Size, index, i) - 1) *
                      apply(Expr::Op::Stride, index, i);
  return last * minimum(cells, 1);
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
