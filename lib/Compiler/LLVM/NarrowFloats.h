//===- NarrowFloats.h - 16-bit floats as integers ---------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_NARROWFLOATS_H
#define GPUATOMIC_LIB_COMPILER_LLVM_NARROWFLOATS_H

#include "Compiler/LLVM/Input.h"

namespace gpuatomic {

/// Does for a whole LLVM module what `gpuatomic-emulate-narrow-floats` does in
/// MLIR: afterwards no bfloat is left, and no half unless the target has it.
mlir::LogicalResult emulateNarrowFloats(LLVMInput &input);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_NARROWFLOATS_H
