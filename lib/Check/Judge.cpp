//===- Judge.cpp - Whether a cell's history is atomic ---------------------===//

#include "Check/Judge.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace gpuatomic::check {

template <typename... Ts>
static Error wrong(const char *format, const Ts &...values) {
  return createStringError(formatv(format, values...).str());
}

static Error judgeOnlyAccess(const Reference &reference,
                             const History &history) {
  const Access &access = history.accesses.front();
  if (reference.allows(history.initial, access, history.final))
    return Error::success();
  return wrong("{0:x} with the operand {1:x} became {2:x}, not {3:x}",
               history.initial, access.operand, history.final,
               reference.apply(history.initial, access));
}

static Error judgeFinalValue(const Reference &reference,
                             const History &history) {
  if (reference.kind == Kind::Assign || reference.kind == Kind::Store) {
    if (any_of(history.accesses, [&](const Access &access) {
          return access.operand == history.final;
        }))
      return Error::success();
    return wrong("it holds {0:x}, which none of {1} threads wrote",
                 history.final, history.accesses.size());
  }
  uint64_t value = history.initial;
  for (const Access &access : history.accesses)
    value = reference.apply(value, access);
  if (reference.canonicalize(value) == reference.canonicalize(history.final))
    return Error::success();
  return wrong("after {0} ops, {1:x} became {2:x}, not {3:x}",
               history.accesses.size(), history.initial, history.final, value);
}

/// Each access is an edge from the value that it returned to the value that it
/// left. A serial order is a path that takes every edge once, from the initial
/// value to the final one. By Euler's theorem there is one exactly when every
/// value is entered as often as it is left, and all the edges hang together.
static Error judgeSerialOrder(const Reference &reference,
                              const History &history) {
  SmallVector<uint64_t, 16> left, entered;
  for (const Access &access : history.accesses) {
    left.push_back(reference.canonicalize(access.old));
    entered.push_back(
        reference.canonicalize(reference.apply(access.old, access)));
  }
  // One more edge closes the path.
  left.push_back(reference.canonicalize(history.final));
  entered.push_back(reference.canonicalize(history.initial));

  SmallVector<uint64_t, 16> values = left, written = entered;
  sort(values);
  sort(written);
  auto [read, wrote] = mismatch(values, written);
  if (read != values.end()) {
    uint64_t value = std::min(*read, *wrote);
    return wrong("no serial order of {0} ops fits: the cell took the value "
                 "{1:x} {2} times, but it was returned or left {3} times",
                 history.accesses.size(), value, count(written, value),
                 count(values, value));
  }

  auto getNode = [&](uint64_t value) {
    return static_cast<unsigned>(lower_bound(values, value) - values.begin());
  };
  IntEqClasses parts(values.size());
  for (auto [from, to] : zip_equal(left, entered))
    parts.join(getNode(from), getNode(to));
  unsigned start = parts.findLeader(getNode(entered.back()));
  for (uint64_t value : left)
    if (parts.findLeader(getNode(value)) != start)
      return wrong("no serial order of {0} ops fits: one returned {1:x}, to "
                   "which none leads from {2:x}",
                   history.accesses.size(), value, history.initial);
  return Error::success();
}

static Error judgeResults(const Reference &reference, const History &history) {
  if (none_of(history.accesses, [&](const Access &access) {
        return access.old == history.initial;
      }))
    return wrong(
        "it held {0:x}, which no op returned; one of {1} returned {2:x}",
        history.initial, history.accesses.size(), history.accesses.front().old);
  if (reference.kind != Kind::CompareExchange)
    return Error::success();
  for (const Access &access : history.accesses)
    if (access.succeeded != (access.old == access.expected))
      return wrong("an op that expected {0:x} found {1:x}, and reported {2}",
                   access.expected, access.old,
                   access.succeeded ? "success" : "failure");
  return Error::success();
}

Error judge(const Reference &reference, const History &history) {
  if (history.accesses.empty()) {
    if (history.final == history.initial)
      return Error::success();
    return wrong("no op addressed it, but {0:x} became {1:x}", history.initial,
                 history.final);
  }
  if (history.hasResults)
    if (Error error = judgeResults(reference, history))
      return error;
  if (history.accesses.size() == 1)
    return judgeOnlyAccess(reference, history);
  return history.hasResults ? judgeSerialOrder(reference, history)
                            : judgeFinalValue(reference, history);
}

} // namespace gpuatomic::check
