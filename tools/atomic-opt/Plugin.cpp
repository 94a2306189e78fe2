//===- Plugin.cpp - The dialect and the passes for a stock mlir-opt -------===//

#include "gpuatomic/Compiler/Registration.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

/// Registers the passes too, so that `--load-dialect-plugin` is all it takes.
extern "C" LLVM_ATTRIBUTE_WEAK mlir::DialectPluginLibraryInfo
mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "GPUAtomic", GPUATOMIC_VERSION,
          [](mlir::DialectRegistry *registry) {
            gpuatomic::registerDialect(*registry);
            gpuatomic::registerPasses();
          }};
}

extern "C" LLVM_ATTRIBUTE_WEAK mlir::PassPluginLibraryInfo
mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "GPUAtomic", GPUATOMIC_VERSION,
          gpuatomic::registerPasses};
}
