//===- ExportSPIR.h - From legal MLIR to IR for SPIR ------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_EXPORTSPIR_H
#define GPUATOMIC_LIB_COMPILER_EXPORTSPIR_H

#include "Compiler/Session.h"
#include "gpuatomic/IR/Dialect.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace gpuatomic {

/// The number of `space` in the LLVM IR of the target's back end.
unsigned getAddressSpace(Space space, const Target &target);

/// From functions of legal ops to the `llvm` dialect, with SPIR's address
/// spaces.
mlir::LogicalResult lowerToSPIR(Session &session, mlir::ModuleOp module,
                                mlir::gpu::GPUModuleOp functions);

/// Writes legal kernels as the text of a module for spirv64.
mlir::FailureOr<std::string> exportSPIR(Session &session, mlir::ModuleOp module,
                                        mlir::gpu::GPUModuleOp kernels);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_EXPORTSPIR_H
