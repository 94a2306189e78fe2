//===- atomic-opt.cpp - mlir-opt with the gpuatomic dialect ---------------===//

#include "Planner/Trace.h"
#include "Support/Guard.h"
#include "gpuatomic/Compiler/Registration.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int main(int argc, char **argv) {
  return gpuatomic::runGuarded("atomic-opt", [&] {
    mlir::DialectRegistry registry;
    mlir::registerAllDialects(registry);
    mlir::registerAllExtensions(registry);
    mlir::registerAllGPUToLLVMIRTranslations(registry);
    mlir::registerAllPasses();
    gpuatomic::registerDialect(registry);
    gpuatomic::registerPasses();
    gpuatomic::TraceFlag trace;
    // The host code beside the kernels may be in any dialect.
    std::string allow = "--allow-unregistered-dialect";
    std::vector<char *> words(argv, argv + argc);
    words.insert(words.begin() + 1, allow.data());
    return mlir::asMainReturnCode(mlir::MlirOptMain(
        words.size(), words.data(), "Runs gpuatomic's passes\n", registry));
  });
}
