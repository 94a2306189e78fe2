//===- Coarsening.h - Copies of a block, side by side -----------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_CONTENTION_COARSENING_H
#define GPUATOMIC_LIB_TRANSFORMS_CONTENTION_COARSENING_H

#include "Transforms/Emitter.h"
#include "gpuatomic/IR/Ops.h"

namespace gpuatomic {

struct Coarsening {
  /// The block's one argument is `first + k * step` in copy k.
  int64_t step;
  unsigned width;
  /// The copies are likely to access adjacent cells.
  bool areAdjacent;
};

/// Builds copies of `body`, op by op, so that their loads are in flight
/// together. Its terminator is left out. The caller must know that the copies
/// may interleave.
///
/// Accesses to adjacent cells become vector ones. What that takes, such as an
/// aligned address, or a branch or a quotient that is the same in every copy,
/// is tested at run time. Where a test fails, the copies run one by one.
void coarsen(Emitter &emit, mlir::Block &body, mlir::Value first,
             const Coarsening &how, const Target &target);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_CONTENTION_COARSENING_H
