//===- Tools.h - The calls into SPIRV-Tools ---------------------*- C++ -*-===//
//
// Only the C interface is used, so that the library may have been built with
// another C++ runtime than this project.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_LIB_SPIRV_TOOLS_H
#define GPUATOMIC_LIB_SPIRV_TOOLS_H

#include "SPIRV/Module.h"
#include "gpuatomic/Target/Target.h"

namespace gpuatomic::binary {

/// Checks the grammar of a binary, and hands over its instructions in order.
llvm::Error parseInstructions(llvm::ArrayRef<uint32_t> words,
                              llvm::function_ref<void(Inst)> consume);

/// Does what `spirv-val` does.
llvm::Error runValidator(llvm::ArrayRef<uint32_t> original,
                         const Target &target);

/// The specification's names, for messages.
std::string getName(spv::Op opcode);
std::string getName(spv::Capability capability);

} // namespace gpuatomic::binary

#endif // GPUATOMIC_LIB_SPIRV_TOOLS_H
