//===- Accumulation.cpp - Buffers that are only accumulated into ----------===//

#include "Analysis/Accumulation.h"

#include "Analysis/Variation.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace gpuatomic;

//===----------------------------------------------------------------------===//
// One op
//===----------------------------------------------------------------------===//

std::optional<Kind> gpuatomic::getCombiningKind(Kind kind) {
  switch (kind) {
  case Kind::SubI:
    return Kind::AddI;
  case Kind::SubF:
    return Kind::AddF;
  case Kind::NandI:
  case Kind::IncWrap:
  case Kind::DecWrap:
  case Kind::SubUCond:
  case Kind::SubUSat:
  case Kind::Assign:
    return std::nullopt;
  default:
    return kind;
  }
}

StringRef gpuatomic::getCombiningObstacle(ModifyOp op, const Target &target) {
  std::optional<Kind> kind = getCombiningKind(op.getKind());
  if (!kind)
    return "the kind is not associative";
  if (!op.getType().isIntOrIndexOrFloat() || op.getView() != View::Element)
    return "only scalars are combined";
  bool rounds = kind == Kind::AddF || kind == Kind::MulF;
  bool mustKeepOrder = rounds && !op.hasFastMath(arith::FastMathFlags::reassoc);
  if (op.getOrder() != Order::Relaxed)
    return mustKeepOrder ? "the op is ordered and rounds; --assume-relaxed "
                           "--reassociate would combine them first"
                         : "the op is ordered; --assume-relaxed would combine "
                           "them first";
  if (mustKeepOrder)
    return "each step rounds; --reassociate would combine them first";
  if (rounds && op.getSubnormals() == Subnormals::Preserve &&
      !keepsSubnormals(op.getType(), target))
    return "the target's arithmetic would flush subnormals";
  return "";
}

StringRef gpuatomic::getDeferringObstacle(ModifyOp op, const Target &target) {
  StringRef obstacle = getCombiningObstacle(op, target);
  return obstacle.empty() && !op.use_empty() ? "the old value is used"
                                             : obstacle;
}

bool gpuatomic::canAggregate(ModifyOp op, const Target &target) {
  const SubgroupFeatures &subgroup = target.subgroup;
  if (!subgroup.vote || !subgroup.ballot || !subgroup.shuffle ||
      subgroup.maxSize < 2 || subgroup.maxSize > 64)
    return false;
  auto kernel = op->getParentOfType<gpu::GPUFuncOp>();
  if (kernel && kernel.getKnownBlockSize() == ArrayRef<int32_t>{1, 1, 1})
    return false;
  // An OpenCL CPU runtime's shuffles cost more than the atomics that they might
  // save, unless the indices are known to be the same.
  Invariance acrossWorkgroup = Invariance::acrossWorkgroup();
  if (target.isCPU && target.api == Api::LevelZero &&
      !llvm::all_of(op.getIndices(), [&](Value index) {
        return acrossWorkgroup.holdsFor(index);
      }))
    return false;
  // Handing out old values needs the lanes to meet again after the atomic.
  // After a loop they may not: SPIR-V does not promise it, and on an H200 a
  // `shfl.sync` there has read from lanes that had not arrived.
  if (!op.use_empty() &&
      chooseStrategy(Request::of(op), target).method > Method::MaskedWord)
    return false;
  return getCombiningObstacle(op, target).empty() &&
         getSpaces(AccessOp(op)) != Space::Private &&
         !Progression().isContiguous(op);
}

//===----------------------------------------------------------------------===//
// One loop
//===----------------------------------------------------------------------===//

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

/// Tells whether each op in `loop` is `harmless`, or keeps away from `base`.
static bool keepsAway(scf::ForOp loop, Value base,
                      function_ref<bool(Operation *)> harmless) {
  WalkResult walk = loop.walk([&](Operation *op) {
    auto bases = getAccessedBases(op);
    bool clashes = !bases || llvm::any_of(*bases, [&](Value other) {
      return mayOverlap(base, other);
    });
    return clashes && !harmless(op) ? WalkResult::interrupt()
                                    : WalkResult::advance();
  });
  return !walk.wasInterrupted();
}

bool LoopAccumulation::leavesAlone(scf::ForOp loop, ModifyOp op,
                                   const Target &target) {
  std::optional<Kind> kind = getCombiningKind(op.getKind());
  auto [entry, isNew] = known.try_emplace(
      {loop, op.getBase(), op.getType(), static_cast<unsigned>(*kind)});
  if (isNew)
    entry->second = keepsAway(loop, op.getBase(), [&](Operation *other) {
      auto modify = dyn_cast<ModifyOp>(other);
      return modify && modify.getType() == op.getType() &&
             getCombiningKind(modify.getKind()) == kind &&
             getDeferringObstacle(modify, target).empty();
    });
  return entry->second;
}

scf::ForOp LoopAccumulation::findLoop(ModifyOp op, const Target &target) {
  if (!getDeferringObstacle(op, target).empty() ||
      getSpaces(AccessOp(op)).contains(Space::Private))
    return nullptr;
  scf::ForOp found;
  for (auto loop = op->getParentOfType<scf::ForOp>();
       loop && Invariance::across(loop).holdsForAddress(op) &&
       leavesAlone(loop, op, target);
       loop = loop->getParentOfType<scf::ForOp>())
    found = loop;
  return found;
}

unsigned gpuatomic::getPackingWidth(ModifyOp op, const Target &target) {
  if (!op.use_empty() || op.getOrder() != Order::Relaxed ||
      op.getView() != View::Element)
    return 1;
  Request request = Request::of(op);
  request.kind = getCombiningKind(request.kind).value_or(request.kind);
  return getWidestAdd(request, target);
}

unsigned gpuatomic::getPackingWidth(scf::ForOp loop, const Target &target) {
  if (!isOneInteger(loop.getStep()) || loop.getNumResults() > 0 ||
      !loop.getInductionVar().getType().isIndex() || loop.getUnsignedCmp())
    return 1;

  unsigned width = 1;
  Progression progression(loop.getInductionVar());
  WalkResult walk = loop.getBody()->walk([&](Operation *op) {
    if (isa<scf::IfOp, memref::LoadOp>(op) ||
        (op->getNumRegions() == 0 && isMemoryEffectFree(op)))
      return WalkResult::advance();
    // Rounds are interleaved, so each op's updates must stay among themselves.
    auto modify = dyn_cast<ModifyOp>(op);
    if (!modify || !modify.use_empty() || modify.getOrder() != Order::Relaxed ||
        !keepsAway(loop, modify.getBase(),
                   [&](Operation *other) { return other == op; }))
      return WalkResult::interrupt();
    if (progression.isContiguous(modify))
      width = std::max(width, getPackingWidth(modify, target));
    return WalkResult::advance();
  });
  return walk.wasInterrupted() ? 1 : width;
}

//===----------------------------------------------------------------------===//
// One kernel
//===----------------------------------------------------------------------===//

SmallVector<OpOperand *> gpuatomic::getMemoryUses(Value buffer) {
  SmallVector<OpOperand *> uses;
  SmallVector<Value> views = {buffer};
  while (!views.empty()) {
    for (OpOperand &use : views.pop_back_val().getUses()) {
      Operation *user = use.getOwner();
      auto view = dyn_cast<ViewLikeOpInterface>(user);
      if (view && view.getViewSource() == use.get() &&
          !isa<memref::ViewOp>(user))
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
  kernel.walk([&](Operation *op) {
    auto global = dyn_cast<memref::GetGlobalOp>(op);
    if (isWorkgroupAllocation(op) &&
        (!global || globals.insert(global.getNameAttr()).second))
      arrays.push_back(op->getResult(0));
  });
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

KernelAccumulation::KernelAccumulation(gpu::GPUFuncOp kernel,
                                       const Target &target)
    : target(target) {
  uint64_t used = getWorkgroupBytes(kernel);
  independentThreads = used == 0;
  freeWorkgroupBytes = target.workgroupMemoryBytes -
                       std::min<uint64_t>(used, target.workgroupMemoryBytes);
  inspect(kernel);
  if (!kernelObstacle.empty())
    return;
  for (unsigned i = 0, e = kernel.getNumArguments(); i < e; ++i)
    if (isBaseType(kernel.getArgument(i).getType()))
      classify(kernel.getArgument(i));
}

/// Variants multiply the code that a driver has to build.
constexpr size_t maxCopiedOps = 1000;

/// Tells whether a thread could wait, through `op`, for one that has not run.
static bool mayWait(Operation *op) {
  if (isa<LoadOp>(op))
    return getSpaces(cast<AccessOp>(op)) != Space::Private;
  return isa<AccessOp>(op) && !op->use_empty() &&
         op->getParentOfType<scf::WhileOp>();
}

void KernelAccumulation::inspect(gpu::GPUFuncOp kernel) {
  auto isTracked = [](Value origin) {
    return isa<BlockArgument>(origin) ||
           isa<memref::AllocOp, memref::AllocaOp, memref::GetGlobalOp,
               LLVM::AllocaOp>(origin.getDefiningOp());
  };
  size_t size = 0;
  kernel.getBody().walk([&](Operation *op) {
    ++size;
    if (isa<gpu::ThreadIdOp, gpu::BlockIdOp, gpu::GlobalIdOp, gpu::BlockDimOp,
            gpu::GridDimOp, gpu::ReturnOp>(op))
      return;
    if (isa<gpu::BarrierOp, gpu::ShuffleOp, gpu::SubgroupReduceOp,
            gpu::LaneIdOp, gpu::SubgroupIdOp, gpu::SubgroupSizeOp,
            gpu::NumSubgroupsOp>(op)) {
      independentThreads = false;
      return;
    }
    auto bases = getAccessedBases(op);
    if (isa<CallOpInterface>(op))
      kernelObstacle = "the kernel calls a helper that is not inlined";
    else if (!bases || mayWait(op) ||
             isa_and_nonnull<gpu::GPUDialect>(op->getDialect()))
      kernelObstacle = "the kernel may synchronise through memory";
    else if (!llvm::all_of(*bases, [&](Value base) {
               return llvm::all_of(getOrigins(base), isTracked);
             }))
      kernelObstacle = "the kernel follows a pointer that may reach the buffer";
  });
  if (size > maxCopiedOps)
    kernelObstacle = "the kernel is too large to be copied into variants";
  if (!kernel.getBody().hasOneBlock())
    kernelObstacle = "the kernel's control flow is not structured";
}

static Accumulator::Addressing getAddressing(ArrayRef<ModifyOp> ops) {
  Invariance acrossLaunch = Invariance::acrossLaunch();
  if (llvm::all_of(
          ops, [&](ModifyOp op) { return acrossLaunch.holdsForAddress(op); }))
    return Accumulator::Addressing::Fixed;
  Progression acrossThreads;
  bool contiguous = llvm::all_of(ops, [&](ModifyOp op) {
    auto loop = op->getParentOfType<scf::ForOp>();
    return acrossThreads.isContiguous(op) ||
           (loop && Progression(loop.getInductionVar()).isContiguous(op));
  });
  return contiguous ? Accumulator::Addressing::Contiguous
                    : Accumulator::Addressing::Scattered;
}

void KernelAccumulation::classify(BlockArgument buffer) {
  SmallVector<ModifyOp> ops;
  StringRef obstacle;
  for (OpOperand *use : getMemoryUses(buffer)) {
    auto op = dyn_cast<ModifyOp>(use->getOwner());
    if (op && use == &op.getBaseMutable())
      ops.push_back(op);
    else
      obstacle = "the kernel also accesses the buffer in another way";
  }
  if (ops.empty())
    return;

  std::optional<Kind> kind = getCombiningKind(ops.front().getKind());
  for (ModifyOp op : ops) {
    if (!getDeferringObstacle(op, target).empty())
      obstacle = "another op on the buffer cannot be deferred";
    else if (getCombiningKind(op.getKind()) != kind ||
             op.getType() != ops.front().getType())
      obstacle = "ops of different kinds share the buffer";
  }
  Accumulator::Addressing addressing = getAddressing(ops);
  auto memref = dyn_cast<MemRefType>(buffer.getType());
  if (addressing != Accumulator::Addressing::Fixed &&
      !(memref && memref.isStrided()))
    obstacle = "a pointer does not say how large its buffer is";

  for (ModifyOp op : ops) {
    if (obstacle.empty())
      accumulatorOf[op] = accumulators.size();
    else
      obstacles[op] = obstacle;
  }
  if (obstacle.empty() && kind)
    accumulators.push_back({buffer, *kind, addressing, std::move(ops)});
}

const Accumulator *KernelAccumulation::getAccumulator(ModifyOp op) const {
  auto found = accumulatorOf.find(op);
  return found == accumulatorOf.end() ? nullptr : &accumulators[found->second];
}

StringRef KernelAccumulation::getObstacle(ModifyOp op) const {
  for (StringRef obstacle :
       {getDeferringObstacle(op, target), kernelObstacle, obstacles.lookup(op)})
    if (!obstacle.empty())
      return obstacle;
  return "the location is not in one argument of the kernel";
}
