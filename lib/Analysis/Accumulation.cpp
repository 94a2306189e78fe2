//===- Accumulation.cpp - Buffers that are only accumulated into ----------===//

#include "Analysis/Accumulation.h"

#include "Analysis/Memory.h"
#include "Analysis/Variation.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace gpuatomic;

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
    else if (mayWait(op) || (!bases && isa<AccessOp, FenceOp>(op)))
      kernelObstacle = "the kernel may synchronise through memory";
    else if (!bases || mayDependOnLaunch(op))
      kernelObstacle = "the kernel has an op that may depend on its launch";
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
