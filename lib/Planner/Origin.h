//===- Origin.h - What a pointer is derived from ----------------*- C++ -*-===//
//
// The one rule for when two accesses may meet. MLIR and LLVM IR each say how to
// step back from a value, and what they find at the end.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_LIB_PLANNER_ORIGIN_H
#define GPUATOMIC_LIB_PLANNER_ORIGIN_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SetVector.h"

#include <optional>

namespace gpuatomic {

/// Walks back from `pointer` to the values that have no sources.
template <typename Value, typename GetSources>
llvm::SmallVector<Value, 2> traceBack(Value pointer, GetSources getSources) {
  llvm::SmallVector<Value, 2> ends;
  llvm::SmallSetVector<Value, 8> seen;
  seen.insert(pointer);
  for (size_t next = 0; next < seen.size(); ++next) {
    Value value = seen[next];
    auto sources = getSources(value);
    if (sources.empty())
      ends.push_back(value);
    seen.insert_range(sources);
  }
  return ends;
}

/// A set of the memories that a location may be in.
struct Memories {
  bool global = true, workgroup = true, threadPrivate = true;

  bool isGlobal() const { return global && !workgroup && !threadPrivate; }
  bool isWorkgroup() const { return workgroup && !global && !threadPrivate; }
  bool isPrivate() const { return threadPrivate && !global && !workgroup; }
};

struct Origin {
  enum class Kind : uint8_t {
    /// A pointer that a kernel is launched with, alone or in a struct.
    Argument,
    /// A variable of the module.
    Variable,
    /// Memory that the function itself declares.
    Local,
    /// What cannot be followed further, such as a loaded pointer.
    Unknown,
  };

  bool isSame(const Origin &other) const {
    return object == other.object && field == other.field;
  }

  Kind kind = Kind::Unknown;
  /// Tells origins apart, with the offset of a pointer in its struct.
  const void *object = nullptr;
  uint64_t field = 0;
  /// Its memory is reached through no other origin that can be seen.
  bool isRestrict = false;
  /// The function stores no copy of it, so no unknown pointer is based on it.
  bool staysUnstored = false;
  /// Its place among the arguments of a launch, where a bundle can test it.
  std::optional<unsigned> parameter = std::nullopt;
};

/// The bytes that an access may reach.
struct Footprint {
  llvm::SmallVector<Origin, 1> origins;
  Memories memories;
  /// The distance from the only origin, if it is a constant.
  std::optional<int64_t> offset;
  uint64_t bytes = 0;
};

/// `argumentsAreDisjoint` is the promise of `--assume-disjoint`.
bool mayOverlap(const Footprint &a, const Footprint &b,
                bool argumentsAreDisjoint);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_PLANNER_ORIGIN_H
