//===- EmbedBundles.h - A gpu.module as a gpu.binary ------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_EMBEDBUNDLES_H
#define GPUATOMIC_LIB_COMPILER_EMBEDBUNDLES_H

#include "gpuatomic/Compiler/Compiler.h"
#include "mlir/Pass/Pass.h"

namespace gpuatomic {

/// Replaces each `gpu.module` by a `gpu.binary` that holds its bundle.
std::unique_ptr<mlir::Pass>
createEmbedBundlesPass(const CompileOptions &options);

/// Lets `gpu-module-to-binary` do the same for a `#gpuatomic.target`.
void registerTargetInterface(mlir::DialectRegistry &registry);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_EMBEDBUNDLES_H
