//===- Legalize.h - Expansions of the ops a target lacks --------*- C++ -*-===//

#ifndef GPUATOMIC_TRANSFORMS_LEGALIZE_H
#define GPUATOMIC_TRANSFORMS_LEGALIZE_H

#include "gpuatomic/Analysis/TargetLookup.h"
#include "mlir/IR/PatternMatch.h"

namespace gpuatomic {

/// Adds the patterns that expand each op the target has no instruction for. The
/// expansions are written in gpuatomic, `arith`, `scf`, `vector` and `complex`.
/// They work with the greedy driver and in a dialect conversion.
void populateLegalizePatterns(mlir::RewritePatternSet &patterns,
                              const TargetLookup &targets,
                              unsigned indexBits = 64);

/// Loads the dialects that the expansions are written in.
void loadExpansionDialects(mlir::MLIRContext *context);

} // namespace gpuatomic

#endif // GPUATOMIC_TRANSFORMS_LEGALIZE_H
