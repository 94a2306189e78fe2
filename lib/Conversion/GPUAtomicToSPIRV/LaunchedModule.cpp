//===- LaunchedModule.cpp - What a launch still names ---------------------===//

#include "Conversion/GPUAtomicToSPIRV/LaunchedModule.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;

void gpuatomic::keepForLaunches(gpu::GPUModuleOp source, Operation *converted) {
  for (Operation &op : llvm::make_early_inc_range(*source.getBody())) {
    OpBuilder builder(&op);
    if (auto kernel = dyn_cast<gpu::GPUFuncOp>(op)) {
      auto empty = func::FuncOp::create(builder, op.getLoc(), kernel.getName(),
                                        kernel.getFunctionType());
      empty->setAttr(gpu::GPUDialect::getKernelFuncAttrName(),
                     builder.getUnitAttr());
      builder.setInsertionPointToStart(empty.addEntryBlock());
      func::ReturnOp::create(builder, op.getLoc());
    }
    op.erase();
  }
  converted->moveBefore(source.getBody(), source.getBody()->begin());
}

spirv::TargetEnvAttr gpuatomic::lookUpEnvironment(gpu::GPUModuleOp module) {
  if (ArrayAttr targets = module.getTargetsAttr())
    for (Attribute target : targets)
      if (auto environment = dyn_cast<spirv::TargetEnvAttr>(target))
        return environment;
  return spirv::lookupTargetEnv(module);
}
