//===- DynamicMemory.cpp - Workgroup memory that is sized at launch -------===//

#include "Transforms/Ordinary/DynamicMemory.h"

#include "Analysis/Memory.h"
#include "IR/Collect.h"
#include "Target/Backend.h"
#include "Transforms/Launch.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace gpuatomic;

void gpuatomic::expandDynamicMemory(gpu::GPUFuncOp kernel,
                                    const Target &target) {
  auto ops = collect<gpu::DynamicSharedMemoryOp>(kernel);
  if (ops.empty())
    return;
  OpBuilder builder = OpBuilder::atBlockBegin(&kernel.front());
  Location loc = ops.front().getLoc();
  MemRefType type = ops.front().getType();
  int64_t limit =
      std::max(target.workgroupMemoryBytes, target.launchMemoryBytes);
  limit = llvm::alignDown(
      std::max<int64_t>(limit - getWorkgroupBytes(kernel), 0), 16);

  DynamicMemory form = getBackend(target).dynamicMemory;
  Value memory;
  if (form == DynamicMemory::Remainder) {
    memory = memref::AllocOp::create(builder, loc, type.clone(limit));
    memory = memref::CastOp::create(builder, loc, type, memory);
  } else {
    memory = gpu::DynamicSharedMemoryOp::create(builder, loc, type);
  }
  for (gpu::DynamicSharedMemoryOp op : ops) {
    op.replaceAllUsesWith(memory);
    op.erase();
  }
  kernel->setAttr(sharedLimitAttrName, builder.getI64IntegerAttr(limit));
  if (form == DynamicMemory::Argument)
    kernel->setAttr(sharedArgumentAttrName, builder.getUnitAttr());
}
