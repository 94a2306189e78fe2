//===- Trial.cpp - The data of one case in one launch ---------------------===//

#include "Check/Trial.h"

#include "Check/Judge.h"
#include "Check/Values.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

#include <numeric>

using namespace llvm;

namespace gpuatomic::check {

/// Fills the words that take results, to show those that are never written.
static constexpr uint64_t unwritten = 0xdeadbeefdeadbeef;

StringRef getName(Pattern pattern) {
  static constexpr const char *names[] = {"edge values", "spread contention",
                                          "hot contention"};
  return names[static_cast<size_t>(pattern)];
}

/// A team is a run of threads for which the op is atomic. It keeps to the
/// elements with its threads' numbers, and so shares no word with another.
static unsigned getTeamSize(const Case &c) {
  if (c.scope == Scope::Subgroup || c.space == Space::Private)
    return quadSize;
  if (c.scope == Scope::Workgroup || c.space != Space::Global ||
      c.payloadSpace != Space::Global)
    return groupSize;
  return threadCount;
}

//===----------------------------------------------------------------------===//
// Single ops
//===----------------------------------------------------------------------===//

namespace {

/// The lanes of the threads that reach each cell.
class Visitors {
public:
  struct Visitor {
    unsigned thread;
    unsigned lane;
  };

  Visitors(const Case &c, const Trial &trial) : starts(trial.cells.size() + 1) {
    auto forEachVisit = [&](auto visit) {
      for (unsigned thread : seq(threadCount)) {
        uint64_t index = trial.getRecord(thread)[OpRecord::index];
        if (index == OpRecord::idle)
          continue;
        for (unsigned lane : seq(c.type->lanes))
          visit(index * c.type->getCellsPerElement() + lane,
                Visitor{thread, lane});
      }
    };
    // A counting sort by cell.
    forEachVisit([&](size_t cell, Visitor) { ++starts[cell]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    visitors.resize(starts.back());
    forEachVisit([&](size_t cell, Visitor visitor) {
      visitors[--starts[cell]] = visitor;
    });
  }

  ArrayRef<Visitor> operator[](size_t cell) const {
    return ArrayRef(visitors).slice(starts[cell],
                                    starts[cell + 1] - starts[cell]);
  }

private:
  std::vector<unsigned> starts;
  std::vector<Visitor> visitors;
};

} // namespace

/// Tells each thread which element to address. A value starts at a multiple of
/// `alignment` elements.
static void dealElements(const Case &c, Pattern pattern, unsigned alignment,
                         unsigned edgePairs, Trial &trial, Random &random) {
  unsigned width = c.type->lanes / c.type->getCellsPerElement();
  unsigned places = (quadSize - width) / alignment + 1;
  // Private cells have a single visitor, which copies them in and out.
  bool isAlone = pattern == Pattern::Edges || c.space == Space::Private;
  unsigned teamSize = isAlone ? quadSize : getTeamSize(c);
  unsigned teamQuads = teamSize / quadSize;
  unsigned busyQuads = pattern == Pattern::Hot ? 1 : divideCeil(teamQuads, 6);

  for (unsigned team = 0; team < threadCount; team += teamSize) {
    uint64_t firstQuad =
        team / quadSize + random() % (teamQuads - busyQuads + 1);
    uint64_t loner = team + random() % teamSize;
    for (unsigned thread : seq(team, team + teamSize)) {
      // In the hot pattern, whole subgroups agree on their address.
      uint64_t place = pattern == Pattern::Edges ? firstQuad / edgePairs
                       : pattern == Pattern::Hot ? thread / groupSize
                                                 : random();
      uint64_t quad = firstQuad + random() % busyQuads;
      bool isIdle = isAlone ? thread != loner
                            : pattern == Pattern::Spread && random() % 8 == 0;
      trial.getRecord(thread)[OpRecord::index] =
          isIdle ? OpRecord::idle
                 : quad * quadSize + place % places * alignment;
    }
  }
}

static void fillOpTrial(const Case &c, const Reference &reference,
                        Pattern pattern, unsigned alignment, Trial &trial,
                        Random &random) {
  SmallVector<uint64_t, 14> edges = getEdgeValues(reference.kind, c.type->cell);
  unsigned edgePairs = edges.size() * edges.size();
  dealElements(c, pattern, alignment, edgePairs, trial, random);

  OpRecord record(c);
  Visitors visitors(c, trial);
  bool compares = reference.kind == Kind::CompareExchange;
  SmallVector<Access> accesses;
  for (auto [number, cell] : enumerate(trial.cells)) {
    ArrayRef<Visitors::Visitor> guests = visitors[number];
    accesses.assign(guests.size(), Access());
    if (guests.empty()) {
      cell = getRandomBits(c.type->cell, random);
    } else if (pattern == Pattern::Edges) {
      // The stride puts unlike pairs side by side in a vector.
      unsigned pair =
          (guests[0].thread / quadSize + 37 * guests[0].lane) % edgePairs;
      cell = edges[pair / edges.size()];
      accesses[0].expected = edges[pair % edges.size()];
      accesses[0].operand =
          compares ? edges[random() % edges.size()] : accesses[0].expected;
    } else {
      cell = chooseOperands(c, reference, accesses, random);
    }

    for (auto [guest, access] : zip_equal(guests, accesses)) {
      uint64_t *words = trial.getRecord(guest.thread);
      words[OpRecord::operand + guest.lane] = access.operand;
      words[record.old + guest.lane] = unwritten;
      if (compares)
        words[record.expected] = access.expected;
    }
  }
}

static Error judgeOpTrial(const Case &c, const Reference &reference,
                          const Trial &before, const Trial &after) {
  OpRecord record(c);
  Visitors visitors(c, before);
  SmallVector<Access> accesses;
  for (size_t cell : seq(before.cells.size())) {
    accesses.clear();
    for (auto [thread, lane] : visitors[cell]) {
      const uint64_t *given = before.getRecord(thread);
      const uint64_t *taken = after.getRecord(thread);
      Access &access = accesses.emplace_back();
      access.operand = given[OpRecord::operand + lane];
      access.old = taken[record.old + lane];
      if (reference.kind == Kind::CompareExchange) {
        access.expected = given[record.expected];
        access.succeeded = taken[record.succeeded] != 0;
      }
      if (c.usesResult && !isUIntN(getBitWidth(c.type->cell), access.old))
        return createStringError(
            formatv("thread {0} left the result {1:x}, which is no {2}", thread,
                    access.old, getName(c.type->cell)));
    }
    History history{before.cells[cell], after.cells[cell], accesses,
                    c.usesResult};
    if (Error error = judge(reference, history))
      return createStringError("cell " + Twine(cell) + ": " +
                               toString(std::move(error)));
  }
  return Error::success();
}

//===----------------------------------------------------------------------===//
// Messages
//===----------------------------------------------------------------------===//

static void fillMessageTrial(const Case &c, Trial &trial, Random &random) {
  Scalar type = c.type->cell;
  unsigned teamSize = getTeamSize(c);
  for (unsigned thread : seq(threadCount)) {
    uint64_t *words = trial.getRecord(thread);
    // Neither 0, as in an empty mailbox, nor `unwritten`.
    words[MessageRecord::payload] = random() >> 1 | 1;
    words[MessageRecord::flag] =
        isInteger(type) ? 1 : toBits(APFloat::getOne(getSemantics(type)));
    unsigned member = thread % teamSize, team = thread - member;
    for (unsigned round : seq(MessageRecord::rounds)) {
      // The first round pairs the threads off.
      words[MessageRecord::sender + round] =
          team + (round == 0
                      ? teamSize - 1 - member
                      : (member + 1 + random() % (teamSize - 1)) % teamSize);
      words[MessageRecord::received + round] = unwritten;
    }
  }
}

static Error judgeMessageTrial(const Case &c, const Target &target,
                               const Trial &before, const Trial &after) {
  auto getReceived = [&](uint64_t thread, unsigned round) {
    return after.getRecord(thread)[MessageRecord::received + round];
  };
  bool isTotalOrder = c.order == Order::SeqCst && target.hasSeqCst &&
                      c.operation.kind != Kind::Fence;
  bool anyArrived = false;
  for (unsigned thread : seq(threadCount)) {
    const uint64_t *given = before.getRecord(thread);
    if (after.cells[thread] != given[MessageRecord::flag])
      return createStringError(
          formatv("the flag of thread {0} ended as {1:x}, not {2:x}", thread,
                  after.cells[thread], given[MessageRecord::flag]));

    for (unsigned round : seq(MessageRecord::rounds)) {
      uint64_t sender = given[MessageRecord::sender + round];
      uint64_t payload = before.getRecord(sender)[MessageRecord::payload];
      uint64_t received = getReceived(thread, round);
      if (received != payload && received != unwritten)
        return createStringError(
            formatv("thread {0} acquired the flag of thread {1}, then read the "
                    "payload {2:x}, not {3:x}",
                    thread, sender, received, payload));
      anyArrived |= received == payload;
    }

    uint64_t partner = given[MessageRecord::sender];
    if (isTotalOrder && getReceived(thread, 0) == unwritten &&
        getReceived(partner, 0) == unwritten)
      return createStringError(
          formatv("threads {0} and {1} each set their flag, then missed the "
                  "other's",
                  thread, partner));
  }
  if (!anyArrived)
    return createStringError("no thread saw the flag of any other");
  return Error::success();
}

Trial makeTrial(const Case &c, const Target &target, Language language,
                Pattern pattern, uint64_t seed) {
  Random random(xxh3_64bits(
      formatv("{0} {1} {2}", c.getName(), getName(pattern), seed).str()));
  Trial trial(c);
  // In LLVM IR an atomic vector is aligned to its size.
  unsigned alignment = language == Language::LLVM ? c.type->lanes : 1;
  if (c.operation.passesMessage())
    fillMessageTrial(c, trial, random);
  else
    fillOpTrial(c, Reference::get(c, target), pattern, alignment, trial,
                random);
  return trial;
}

Error judgeTrial(const Case &c, const Target &target, const Trial &before,
                 const Trial &after) {
  if (c.operation.passesMessage())
    return judgeMessageTrial(c, target, before, after);
  return judgeOpTrial(c, Reference::get(c, target), before, after);
}

} // namespace gpuatomic::check
