//===- Jam.h - Runs several copies of a block in lockstep -------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_CONTENTION_JAM_H
#define GPUATOMIC_LIB_TRANSFORMS_CONTENTION_JAM_H

#include "Transforms/Emitter.h"
#include "gpuatomic/IR/Ops.h"

namespace gpuatomic {

/// Builds `width` copies of `body`, op by op, so that their loads are in flight
/// together. The block's one argument is `first + k * step` in copy k, and its
/// terminator is left out. The caller must know that the copies may interleave.
///
/// Accesses to adjacent cells become vector ones. What that takes, such as an
/// aligned address, or a branch or a quotient that is the same in every copy,
/// is tested at run time. Where a test fails, the copies run one by one.
void jam(Emitter &emit, mlir::Block &body, mlir::Value first, int64_t step,
         unsigned width, const Target &target);

/// Tells whether copies of `op` that share an address become one atomic. Narrow
/// types are left to the tables, which gather them in 32 bits.
bool canCombineCopies(ModifyOp op, const Target &target);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_CONTENTION_JAM_H
