//===- Unrolling.h - Unrolls the loops that nvcc would ----------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_IR_UNROLLING_H
#define GPUATOMIC_LIB_COMPILER_LLVM_IR_UNROLLING_H

#include "llvm/IR/PassManager.h"

namespace gpuatomic {

/// clang leaves a short loop of loads as it is if counting its rounds takes a
/// division, as in any loop that strides over the grid. Then only one load is
/// in flight. These passes unroll such loops, and those of a few fixed rounds.
llvm::FunctionPassManager buildUnrolling();

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_IR_UNROLLING_H
