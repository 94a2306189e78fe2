//===- Binary.h - Finishing and checking SPIR-V binaries --------*- C++ -*-===//

#ifndef GPUATOMIC_SPIRV_BINARY_H
#define GPUATOMIC_SPIRV_BINARY_H

#include "gpuatomic/Target/Target.h"

#include <vector>

namespace gpuatomic {

/// A call to an imported function named `gpuatomic.op.OPCODE.ANYTHING`, with a
/// decimal opcode, stands for that instruction with the call's arguments as its
/// operands. It spells the instructions that MLIR's `spirv` dialect lacks.
inline constexpr llvm::StringLiteral spirvPlaceholderPrefix = "gpuatomic.op.";

/// Turns what a serialiser wrote into a module fit for `target`: replaces the
/// placeholder calls, completes the entry points, and declares exactly the
/// version, capabilities and extensions that the instructions use.
llvm::Expected<std::vector<uint32_t>>
finalizeSPIRV(llvm::ArrayRef<uint32_t> words, const Target &target);

/// Checks a module with SPIRV-Tools, then against the rules of the target's
/// environment that SPIRV-Tools leaves out.
llvm::Error validateSPIRV(llvm::ArrayRef<uint32_t> words, const Target &target);

/// Cuts `target` down to what a valid module relies on.
Target getRequiredTarget(llvm::ArrayRef<uint32_t> words, const Target &target);

} // namespace gpuatomic

#endif // GPUATOMIC_SPIRV_BINARY_H
