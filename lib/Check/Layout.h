//===- Layout.h - What the host and the kernels agree on --------*- C++ -*-===//
//
// A kernel takes a table with one record of 64-bit words for each thread, then
// a buffer for each of its cases with one element for each thread. A case owns
// some consecutive words of every record, which tell the thread what to do and
// take its results. So one kernel serves for any pattern of contention.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_LIB_CHECK_LAYOUT_H
#define GPUATOMIC_LIB_CHECK_LAYOUT_H

#include "Check/Case.h"

#include <vector>

namespace gpuatomic::check {

/// Goes up whenever kernels that were prepared earlier would be misread.
inline constexpr int64_t layoutVersion = 1;

/// Not a multiple of 8, so that each workgroup ends in a partial subgroup.
inline constexpr unsigned groupSize = 100;
inline constexpr unsigned groupCount = 32;
inline constexpr unsigned threadCount = groupSize * groupCount;

/// Four aligned elements, or threads. The elements fill whole words, and no op
/// reaches beyond them. The threads are taken to share a subgroup.
inline constexpr unsigned quadSize = 4;

/// The words of a case that runs one op.
struct OpRecord {
  /// In `index`, for a thread that skips the op.
  static constexpr uint64_t idle = ~uint64_t(0);

  explicit OpRecord(const Case &c)
      : old(operand + c.type->lanes), expected(old + c.type->lanes),
        succeeded(expected + 1),
        size(c.operation.kind == Kind::CompareExchange ? succeeded + 1
                                                       : expected) {}

  /// The element that the thread addresses.
  static constexpr unsigned index = 0;
  /// This and `old` have a word for each lane.
  static constexpr unsigned operand = 1;
  unsigned old;
  unsigned expected;
  unsigned succeeded;
  unsigned size;
};

/// The words of a case that passes messages. A thread posts its payload and
/// releases its own flag. Then it looks once at each of a few senders' flags,
/// and copies the payload of those that are set. It never waits, so it needs no
/// forward progress from other threads.
struct MessageRecord {
  static constexpr unsigned rounds = 3;

  static constexpr unsigned payload = 0;
  /// Where a payload in global memory is posted.
  static constexpr unsigned mailbox = 1;
  /// The bits of a flag that is set.
  static constexpr unsigned flag = 2;
  /// This and `received` have a word for each round.
  static constexpr unsigned sender = 3;
  static constexpr unsigned received = sender + rounds;
  static constexpr unsigned size = received + rounds;
};

inline unsigned getRecordSize(const Case &c) {
  return c.operation.passesMessage() ? MessageRecord::size : OpRecord(c).size;
}

/// The cases of one kernel.
using KernelCases = std::vector<Outcome>;

inline std::string getKernelName(size_t position) {
  return "check" + std::to_string(position);
}

} // namespace gpuatomic::check

#endif // GPUATOMIC_LIB_CHECK_LAYOUT_H
