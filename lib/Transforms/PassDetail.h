//===- PassDetail.h - What the passes' implementations share ----*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_PASSDETAIL_H
#define GPUATOMIC_LIB_TRANSFORMS_PASSDETAIL_H

#include "IR/Collect.h"
#include "IR/HostCode.h"

// The dialects that the generated bases of the passes name.
#include "gpuatomic/Analysis/TargetLookup.h"
#include "gpuatomic/IR/Ops.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/Pass.h"

namespace gpuatomic {

/// A pass with the `target` and `atomics` options.
template <typename Base>
class TargetPass : public Base {
public:
  using Base::Base;

protected:
  virtual mlir::LogicalResult run(const TargetLookup &targets) = 0;

  /// Calls `visit` for each `OpT` there is now, with its target. It goes on
  /// after a failure, so that every error is reported. The host's functions are
  /// left out.
  template <typename OpT, typename Visit>
  mlir::LogicalResult forEach(const TargetLookup &targets, Visit visit) {
    bool succeeded = true;
    for (OpT op : collect<OpT>(this->getOperation())) {
      if (isHostFunction(op))
        continue;
      const Target *target = targets.find(op);
      if (!target)
        return mlir::failure();
      succeeded &= mlir::succeeded(visit(op, *target));
    }
    return mlir::success(succeeded);
  }

private:
  void runOnOperation() final {
    mlir::FailureOr<TargetLookup> targets = TargetLookup::fromOptions(
        this->targetName, this->atomics, this->getOperation()->getLoc());
    if (mlir::failed(targets) || mlir::failed(run(*targets)))
      this->signalPassFailure();
  }
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_PASSDETAIL_H
