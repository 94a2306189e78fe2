//===- ExportSPIR.h - From legal MLIR to IR for SPIR ------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_EXPORTSPIR_H
#define GPUATOMIC_LIB_COMPILER_EXPORTSPIR_H

#include "Compiler/Session.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace gpuatomic {

/// From functions of legal ops, on pointers with SPIR's address spaces, to the
/// `llvm` dialect.
void buildSPIRPipeline(mlir::OpPassManager &pm);

/// Writes legal kernels as the text of a module for spirv64.
mlir::FailureOr<std::string> exportSPIR(Session &session, mlir::ModuleOp module,
                                        mlir::gpu::GPUModuleOp kernels);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_EXPORTSPIR_H
