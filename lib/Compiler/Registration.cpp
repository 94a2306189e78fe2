//===- Registration.cpp - The dialect in another MLIR tool ----------------===//

#include "gpuatomic/Compiler/Registration.h"

#include "Compiler/EmbedBundles.h"
#include "gpuatomic/Conversion/GPUAtomicToNVVM.h"

void gpuatomic::registerDialect(mlir::DialectRegistry &registry) {
  registry.insert<GPUAtomicDialect>();
  registerConvertGPUAtomicToLLVMInterface(registry);
  registerTargetInterface(registry);
}
