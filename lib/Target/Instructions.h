//===- Instructions.h - The optional instructions of each API ---*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TARGET_INSTRUCTIONS_H
#define GPUATOMIC_LIB_TARGET_INSTRUCTIONS_H

#include "gpuatomic/Target/Target.h"

#include <vector>

namespace gpuatomic::detail {

/// Every instruction that code of this API and version can hold.
std::vector<Instruction> getInstructions(Api api, unsigned version);

/// Reads one name. Without a memory it stands for each memory in which the
/// target's code can hold the instruction.
llvm::Expected<std::vector<Instruction>> parseInstruction(llvm::StringRef name,
                                                          const Target &target);

} // namespace gpuatomic::detail

#endif // GPUATOMIC_LIB_TARGET_INSTRUCTIONS_H
