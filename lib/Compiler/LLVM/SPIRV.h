//===- SPIRV.h - From LLVM IR to SPIR-V -------------------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_SPIRV_H
#define GPUATOMIC_LIB_COMPILER_LLVM_SPIRV_H

#include "gpuatomic/Target/Target.h"

#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace gpuatomic {

/// Runs LLVM's SPIR-V back end, which spoils the module. Call it inside
/// `runRecoverably`.
llvm::Expected<std::vector<uint32_t>> emitSPIRV(llvm::Module &module,
                                                const Target &target);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_SPIRV_H
