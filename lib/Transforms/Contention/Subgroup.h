//===- Subgroup.h - The lanes that are here together ------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_CONTENTION_SUBGROUP_H
#define GPUATOMIC_LIB_TRANSFORMS_CONTENTION_SUBGROUP_H

#include "Transforms/Contention/Partial.h"
#include "Transforms/Lanes.h"

namespace gpuatomic {

/// Ballots, shuffles and scans among the lanes that are active where it is
/// made. All of them must reach each use. A lane's *peers* are those that have
/// its address.
class Subgroup {
public:
  using Value = mlir::Value;
  using Values = Emitter::Values;

  /// `isWhole` says that no lane is missing. NVIDIA's assembler tests at each
  /// op whether the lanes agree on a mask that is not a constant.
  Subgroup(Emitter &emit, const Target &target, bool isWhole = false);

  Value ballot(Value condition) const;
  Value shuffle(Value value, Value from) const {
    return buildShuffle(emit, value, from, lanes);
  }
  /// Tells whether any of the integers in `key` is another in the lane `from`.
  Value differs(mlir::ValueRange key, Value from) const;

  /// The active lane before this one, or this one if it is the first.
  Value getNeighbour() const;
  /// Tells whether the active lanes are the first 2^n, and at least
  /// `getFewestLanes`.
  Value isWhole() const;
  unsigned getFewestLanes() const;
  /// The lanes that start a run: the first, and those that `differ`.
  Value findHeads(Value differ) const;
  /// The lanes from the last of `heads` up to this one, until the next.
  Value getRun(Value heads) const;

  /// The totals of `values` over a lane and its earlier peers, given the peer
  /// before it, or -1.
  Values scan(const Partial &partial, Values values, Value previous) const;
  /// The same for one value, if the `count` earlier peers of each lane are
  /// right before it.
  Value scanAdjacent(const Partial &partial, Value value, Value count) const;

  Emitter &emit;
  const Target &target;
  /// The active lanes, this one's number, its bit, and the bits before that.
  Value lanes, lane, self, below;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_CONTENTION_SUBGROUP_H
