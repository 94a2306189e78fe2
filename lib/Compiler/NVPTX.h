//===- NVPTX.h - From LLVM IR to PTX ----------------------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_NVPTX_H
#define GPUATOMIC_LIB_COMPILER_NVPTX_H

#include "gpuatomic/Target/Target.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace gpuatomic {

/// Gives a module with no triple NVPTX's, and links in the functions of
/// NVIDIA's libdevice that it calls.
llvm::Error prepareForNVPTX(llvm::Module &module, const Target &target);

/// The version of PTX that the front end compiled `function` for, or 0.
unsigned getPTXVersion(const llvm::Function &function);

/// Optimises a prepared module, and compiles it.
/// `unrolls` is for IR whose front end has left loops that nvcc would unroll.
llvm::Expected<std::string> emitPTX(llvm::Module &module, const Target &target,
                                    bool unrolls = false);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_NVPTX_H
