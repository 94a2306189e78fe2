//===- Spaces.h - Where a memref or a pointer points ------------*- C++ -*-===//

#ifndef GPUATOMIC_ANALYSIS_SPACES_H
#define GPUATOMIC_ANALYSIS_SPACES_H

#include "gpuatomic/IR/Ops.h"

namespace gpuatomic {

/// The named spaces that a location may be in.
class SpaceSet {
public:
  SpaceSet() = default;
  /// Generic stands for global and workgroup. Cluster stands for workgroup
  /// memory that may be another workgroup's.
  SpaceSet(Space space) : bits(getBit(space)) {
    if (space == Space::Generic)
      bits = getBit(Space::Global);
    if (space == Space::Generic || space == Space::Cluster)
      bits |= getBit(Space::Workgroup);
  }
  static SpaceSet all() { return SpaceSet(Space::Generic) |= Space::Private; }

  SpaceSet &operator|=(SpaceSet other) {
    bits |= other.bits;
    return *this;
  }
  bool operator==(SpaceSet other) const { return bits == other.bits; }
  bool operator!=(SpaceSet other) const { return bits != other.bits; }
  bool contains(Space space) const { return bits & getBit(space); }
  llvm::SmallVector<Space, 3> getMembers() const;
  /// The only member, or generic if there are several.
  Space summarize() const;

private:
  static unsigned getBit(Space space) {
    return 1u << static_cast<unsigned>(space);
  }
  unsigned bits = 0;
};

/// Follows views, casts, selects and structured control flow back to the values
/// that `base` may be derived from: arguments, allocations, globals, or values
/// that cannot be followed further, such as a loaded pointer.
llvm::SmallVector<mlir::Value, 2> getOrigins(mlir::Value base);

/// Tells whether `value` is one of the arguments that a kernel is launched
/// with.
bool isKernelArgument(mlir::Value value);

/// Tells whether two bases may reach the same byte. Two arguments may, unless
/// one has `llvm.noalias`.
bool mayOverlap(mlir::Value a, mlir::Value b);

/// The spaces that the origins of `base` are in.
SpaceSet getSpaces(mlir::Value base);
/// The same for an op's base, unless its `space` clause says more.
SpaceSet getSpaces(AccessOp op);

} // namespace gpuatomic

#endif // GPUATOMIC_ANALYSIS_SPACES_H
