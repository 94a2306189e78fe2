//===- KernelBarriers.cpp - Barriers around ordered atomics ---------------===//

#include "Conversion/KernelBarriers.h"

#include "gpuatomic/Analysis/Strategy.h"

using namespace gpuatomic;
using Bits = mlir::spirv::MemorySemantics;

KernelBarriers::KernelBarriers(AccessOp op, std::optional<Space> fenced) {
  Bits memories = Bits::None;
  if (fenced != Space::Workgroup)
    memories = memories | Bits::WorkgroupMemory;
  if (fenced != Space::Global)
    memories = memories | Bits::CrossWorkgroupMemory;
  Order order = Request::of(op).order;
  // An instruction that orders nothing leaves all of seq_cst to the barriers.
  if (order == Order::SeqCst && !fenced) {
    before = after = memories | Bits::SequentiallyConsistent;
    return;
  }
  if (releases(order) && !mlir::isa<LoadOp>(*op))
    before = memories | Bits::Release;
  if (acquires(order) && !mlir::isa<StoreOp>(*op))
    after = memories | Bits::Acquire;
}
