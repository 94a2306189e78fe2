//===- Cache.h - The cells that come first, by their keys -------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_CONTENTION_CACHE_H
#define GPUATOMIC_LIB_TRANSFORMS_CONTENTION_CACHE_H

#include "Planner/Plan.h"
#include "Transforms/Contention/CellNumbers.h"
#include "Transforms/Contention/Slots.h"

namespace gpuatomic {

/// A direct-mapped cache that never evicts. A key that is hot is likely the
/// first to reach its slot, and more likely yet the first to come back to it.
class Cache {
public:
  /// Declares and clears it.
  Cache(Emitter &emit, const Workgroup &workgroup, const Partial &partial,
        const CellNumbers &numbers, const TablePlan &plan);

  /// Tells whether the cache took the operand.
  mlir::Value tryUpdate(Emitter &emit, mlir::Value number,
                        mlir::Value operand) const;
  void flush(Emitter &emit) const;

private:
  mlir::Value findSlot(Emitter &emit, mlir::Value key) const;
  mlir::Value getCopy(Emitter &emit, mlir::Value slot,
                      Emitter::Operand copy) const;
  /// Tells whether the slot is the key's now, and whether the key had been
  /// there before.
  Emitter::Values claim(Emitter &emit, mlir::Value key, mlir::Value slot) const;
  void judge(Emitter &emit, mlir::Value key, mlir::Value hits) const;

  const Workgroup &workgroup;
  const Partial &partial;
  const CellNumbers &numbers;
  const TablePlan &plan;
  Slots slots;
  mlir::Type keyType;
  mlir::Value keys;
  /// How many more updates the thread samples, or `keep`. At 0 it has dropped
  /// the cache.
  std::optional<Register> verdict;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_CONTENTION_CACHE_H
