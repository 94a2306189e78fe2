//===- Workarounds.h - For LLVM 22's SPIR-V back end ------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_IR_WORKAROUNDS_H
#define GPUATOMIC_LIB_COMPILER_LLVM_IR_WORKAROUNDS_H

namespace llvm {
class Function;
} // namespace llvm

namespace gpuatomic {

/// Rewrites each integer cast of another so that one cast is left. The back end
/// would fold the pair as if all integers had one width, and write an invalid
/// module.
void foldCastPairs(llvm::Function &function);

/// Puts an offset of 0 before each atomic instruction of a function that takes
/// the address of a pointer in memory. The back end would give that address the
/// type of the atomic's result, and so index with the wrong stride.
void pinCellTypes(llvm::Function &function);

/// Gives each alloca one type, which no load or store then sees directly. The
/// back end refuses a count of elements, and gives a variable the type that is
/// loaded straight from it, even if that is only its first field.
void pinVariableTypes(llvm::Function &function);

/// Writes each `with.overflow` intrinsic as plain arithmetic. The back end
/// fails on a signed sum, and the CPU runtimes lack its instructions for the
/// others.
void expandOverflowIntrinsics(llvm::Function &function);

/// Makes two of each phi, select and freeze of a number with a flag, such as
/// the result of a compare-exchange. The back end fails on those.
void splitFlaggedValues(llvm::Function &function);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_IR_WORKAROUNDS_H
