//===- HostCode.cpp - The host beside the kernels -------------------------===//

#include "IR/HostCode.h"

#include "gpuatomic/IR/Dialect.h"

using namespace mlir;
using namespace gpuatomic;

bool gpuatomic::isInKernel(Operation *op) {
  return op->getParentOfType<gpu::GPUModuleOp>() ||
         op->getParentOfType<gpu::LaunchOp>();
}

bool gpuatomic::isHostFunction(Operation *op) {
  auto findOurs = [](Operation *inner) {
    if (isa_and_nonnull<GPUAtomicDialect>(inner->getDialect()))
      return WalkResult::interrupt();
    return isa<gpu::LaunchOp>(inner) ? WalkResult::skip()
                                     : WalkResult::advance();
  };
  return isa<FunctionOpInterface>(op) && !isInKernel(op) &&
         !op->walk<WalkOrder::PreOrder>(findOurs).wasInterrupted() &&
         !op->hasAttr(TargetAttr::attributeName) && HostCode(op).contains(op);
}

static bool isKernelOrLaunch(Operation *op) {
  return isa<gpu::GPUModuleOp, gpu::BinaryOp, gpu::LaunchOp, gpu::LaunchFuncOp>(
      op);
}

HostCode::HostCode(Operation *root) {
  isProgram = root->walk<WalkOrder::PreOrder>([](Operation *op) {
                    return isKernelOrLaunch(op) ? WalkResult::interrupt()
                                                : WalkResult::advance();
                  })
                  .wasInterrupted();
  // Other threads may be inside the siblings of a nested pass's op.
  if (Block *siblings = root->getBlock())
    isProgram |=
        llvm::any_of(llvm::make_pointer_range(*siblings), isKernelOrLaunch);
}

bool HostCode::contains(Operation *op) const {
  auto function = op->getParentOfType<FunctionOpInterface>();
  return isProgram && !isInKernel(op) &&
         !(function && function->hasAttr(TargetAttr::attributeName));
}

SmallVector<gpu::LaunchFuncOp> gpuatomic::getLaunches(gpu::GPUModuleOp module) {
  SmallVector<gpu::LaunchFuncOp> launches;
  auto host = dyn_cast_or_null<ModuleOp>(module->getParentOp());
  if (!host || !host->hasAttr(gpu::GPUDialect::getContainerModuleAttrName()))
    return launches;
  host.walk<WalkOrder::PreOrder>([&](Operation *op) {
    auto launch = dyn_cast<gpu::LaunchFuncOp>(op);
    if (launch && launch.getKernelModuleName() == module.getName())
      launches.push_back(launch);
    return op != host && isa<ModuleOp, gpu::GPUModuleOp>(op)
               ? WalkResult::skip()
               : WalkResult::advance();
  });
  return launches;
}

LogicalResult gpuatomic::refuseLaunch(gpu::LaunchFuncOp launch,
                                      StringRef does) {
  InFlightDiagnostic error = emitError(launch.getLoc())
                             << "kernel '" << launch.getKernelName().getValue()
                             << "' " << does
                             << ", which this launch cannot provide for";
  error.attachNote() << "lower the host too, with gpuatomic-lower-program";
  return error;
}
