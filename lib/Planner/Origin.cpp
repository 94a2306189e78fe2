//===- Origin.cpp - What a pointer is derived from ------------------------===//

#include "Planner/Origin.h"

using namespace gpuatomic;

using Kind = Origin::Kind;

static bool areDistinct(const Origin &a, const Origin &b,
                        bool argumentsAreDisjoint) {
  if (a.isSame(b))
    return false;
  auto excludes = [](const Origin &own, const Origin &other) {
    return (own.isRestrict || own.kind == Kind::Local) &&
           (own.staysUnstored || other.kind != Kind::Unknown);
  };
  if (excludes(a, b) || excludes(b, a))
    return true;
  return a.kind == b.kind &&
         (a.kind == Kind::Variable ||
          (a.kind == Kind::Argument && argumentsAreDisjoint));
}

static bool shareMemory(Memories a, Memories b) {
  return (a.global && b.global) || (a.workgroup && b.workgroup) ||
         (a.threadPrivate && b.threadPrivate);
}

bool gpuatomic::mayOverlap(const Footprint &a, const Footprint &b,
                           bool argumentsAreDisjoint) {
  if (!shareMemory(a.memories, b.memories))
    return false;
  // An unknown origin may be another pointer each time that it is computed.
  if (a.offset && b.offset && a.origins.front().isSame(b.origins.front()) &&
      a.origins.front().kind != Kind::Unknown) {
    uint64_t distance = uint64_t(*b.offset) - uint64_t(*a.offset);
    return distance < a.bytes || -distance < b.bytes;
  }
  for (const Origin &first : a.origins)
    for (const Origin &second : b.origins)
      if (!areDistinct(first, second, argumentsAreDisjoint))
        return true;
  return a.origins.empty() || b.origins.empty();
}
