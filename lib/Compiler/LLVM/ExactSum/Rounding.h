//===- Rounding.h - The stubs of an exact sum -------------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_EXACTSUM_ROUNDING_H
#define GPUATOMIC_LIB_COMPILER_LLVM_EXACTSUM_ROUNDING_H

#include "Compiler/LLVM/Stubs.h"
#include "Transforms/ExactSum/Limbs.h"

namespace gpuatomic {

/// What an i32 notes of a cell's addends that are not finite.
enum SpecialBits : uint8_t { PlusInfinity = 1, MinusInfinity = 2, NaN = 3 };

/// The assertions of a kernel with exact sums, by their positions in its plan.
enum SumFault : uint8_t { OutsideBuffer = 1, TooManyAddends = 2 };

/// Functions from the bits of a finite float to the parts of `Limbs::Digits`:
/// the first limb, then each digit. Each also takes the limit for
/// `Limbs::mergeLastDigit`, which is 0 for no merging.
llvm::SmallVector<llvm::Function *> buildSplitters(Stubs &stubs,
                                                   const Limbs &limbs);

/// A kernel that rounds a window of a buffer, on a grid of any size, unless
/// there was a fault. It takes the buffer, the fault, the count of addends, the
/// limbs' flags, the limbs, those i32s, the window's size and its first cell.
/// It leaves the limbs and the i32s zero.
llvm::Function *buildRounding(Stubs &stubs, const Limbs &limbs,
                              llvm::Function &kernel, const llvm::Twine &name);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_EXACTSUM_ROUNDING_H
