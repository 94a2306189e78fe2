//===- HostCode.h - The host beside the kernels -----------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_IR_HOSTCODE_H
#define GPUATOMIC_LIB_IR_HOSTCODE_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace gpuatomic {

/// Tells whether `op` is in a `gpu.module` or a `gpu.launch`.
bool isInKernel(mlir::Operation *op);

/// True for a function outside every kernel whose own body has no op of this
/// dialect.
bool isHostFunction(mlir::Operation *op);

/// Tells the host's ops from the device's. Where there is neither a kernel nor
/// a launch, plain functions are an embedder's device code. So is a function
/// that names a target of its own.
class HostCode {
public:
  explicit HostCode(mlir::Operation *root);
  bool contains(mlir::Operation *op) const;

private:
  bool isProgram;
};

/// The launches of a module's kernels.
llvm::SmallVector<mlir::gpu::LaunchFuncOp>
getLaunches(mlir::gpu::GPUModuleOp module);

/// Reports that only our runtime can make `launch`, because its kernel `does`
/// something.
mlir::LogicalResult refuseLaunch(mlir::gpu::LaunchFuncOp launch,
                                 llvm::StringRef does);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_IR_HOSTCODE_H
