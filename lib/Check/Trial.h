//===- Trial.h - The data of one case in one launch -------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_CHECK_TRIAL_H
#define GPUATOMIC_LIB_CHECK_TRIAL_H

#include "Check/Layout.h"

#include <vector>

namespace gpuatomic::check {

/// How the threads are dealt out to the cells.
enum class Pattern : uint8_t {
  /// One op in each quad, on a pair of edge values.
  Edges,
  /// A few ops on each cell of some quads, with some threads idle.
  Spread,
  /// All the threads that may share a cell meet in one quad.
  Hot,
};

inline constexpr Pattern allPatterns[] = {Pattern::Edges, Pattern::Spread,
                                          Pattern::Hot};
llvm::StringRef getName(Pattern pattern);

/// A case's share of the device's memory, before or after a launch.
struct Trial {
  explicit Trial(const Case &c)
      : recordSize(getRecordSize(c)), words(size_t(threadCount) * recordSize),
        cells(size_t(threadCount) * c.type->getCellsPerElement()) {}

  uint64_t *getRecord(size_t thread) { return &words[thread * recordSize]; }
  const uint64_t *getRecord(size_t thread) const {
    return &words[thread * recordSize];
  }

  unsigned recordSize;
  std::vector<uint64_t> words;
  std::vector<uint64_t> cells;
};

/// The data depends on the arguments alone, so a case that is run by itself
/// meets the values that it met among the others.
Trial makeTrial(const Case &c, const Target &target, Language language,
                Pattern pattern, uint64_t seed);

/// Says what is wrong with `after`, if anything is.
llvm::Error judgeTrial(const Case &c, const Target &target, const Trial &before,
                       const Trial &after);

} // namespace gpuatomic::check

#endif // GPUATOMIC_LIB_CHECK_TRIAL_H
