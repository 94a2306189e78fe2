//===- TrialTest.cpp - The trials, on simulated devices -------------------===//

#include "Check/Trial.h"
#include "Check/Sweep.h"
#include "Check/Values.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <gmock/gmock.h>

using namespace gpuatomic;
using namespace gpuatomic::check;
using llvm::seq;
using testing::HasSubstr;

namespace {

const Target target;

/// Runs the threads in a random order. If not `isAtomic`, every thread reads
/// the cell as it was before the launch.
Trial simulate(const Case &c, const Trial &before, bool isAtomic) {
  Trial after = before;
  OpRecord record(c);
  Reference reference = Reference::get(c, target);
  auto threads = llvm::to_vector(seq(threadCount));
  llvm::shuffle(threads.begin(), threads.end(), Random(before.cells.front()));
  for (unsigned thread : threads) {
    uint64_t *words = after.getRecord(thread);
    if (words[OpRecord::index] == OpRecord::idle)
      continue;
    for (unsigned lane : seq(c.type->lanes)) {
      size_t cell =
          words[OpRecord::index] * c.type->getCellsPerElement() + lane;
      uint64_t old = (isAtomic ? after : before).cells[cell];
      Access access{words[OpRecord::operand + lane]};
      if (reference.kind == Kind::CompareExchange) {
        access.expected = words[record.expected];
        words[record.succeeded] = old == access.expected;
      }
      words[record.old + lane] = old;
      after.cells[cell] = reference.apply(old, access);
    }
  }
  return after;
}

std::string complain(const Case &c, Pattern pattern, bool isAtomic) {
  Trial before = makeTrial(c, target, Language::MLIR, pattern, 0);
  return llvm::toString(
      judgeTrial(c, target, before, simulate(c, before, isAtomic)));
}

std::vector<Case> listSingleOps() {
  std::vector<Case> cases =
      listCases(Coverage::Quick, Language::MLIR, target.api);
  llvm::erase_if(cases,
                 [](const Case &c) { return c.operation.passesMessage(); });
  return cases;
}

TEST(Trial, AcceptsASerialDevice) {
  for (const Case &c : listSingleOps())
    for (Pattern pattern : allPatterns)
      EXPECT_EQ(complain(c, pattern, /*isAtomic=*/true), "") << c.getName();
}

TEST(Trial, ShowsLostUpdatesOfEveryKind) {
  for (const Case &c : listSingleOps()) {
    Kind kind = c.operation.kind;
    // These cannot tell: any last writer is right, or there is only one.
    bool overwrites = llvm::is_contained(
        {Kind::Assign, Kind::Store, Kind::CompareExchange}, kind);
    if (c.space == Space::Private || kind == Kind::Load ||
        (overwrites && !c.usesResult))
      continue;
    EXPECT_NE(complain(c, Pattern::Spread, /*isAtomic=*/false), "")
        << c.getName();
  }
}

TEST(Trial, PutsEachPairOfEdgeValuesInEachLane) {
  Case c{{Kind::AddF}, &getValueType("f16")};
  Trial trial = makeTrial(c, target, Language::MLIR, Pattern::Edges, 0);
  std::set<std::array<uint64_t, 3>> seen;
  for (unsigned thread : seq(threadCount)) {
    const uint64_t *words = trial.getRecord(thread);
    if (uint64_t index = words[OpRecord::index]; index != OpRecord::idle)
      seen.insert(
          {index % quadSize, trial.cells[index], words[OpRecord::operand]});
  }
  size_t edges = getEdgeValues(Kind::AddF, Scalar::F16).size();
  EXPECT_EQ(seen.size(), quadSize * edges * edges);
}

TEST(Trial, KeepsThreadsWithinTheirScope) {
  for (auto [scope, size] : {std::pair(Scope::Subgroup, quadSize),
                             std::pair(Scope::Workgroup, groupSize)}) {
    Case c{{Kind::AddI},
           &getValueType("i8"),
           Space::Global,
           Order::Relaxed,
           scope};
    for (Pattern pattern : allPatterns) {
      Trial trial = makeTrial(c, target, Language::MLIR, pattern, 0);
      for (unsigned thread : seq(threadCount)) {
        uint64_t index = trial.getRecord(thread)[OpRecord::index];
        ASSERT_TRUE(index == OpRecord::idle || index / size == thread / size);
      }
    }
  }
}

class MessageTrial : public testing::Test {
protected:
  MessageTrial() {
    for (unsigned thread : seq(threadCount)) {
      uint64_t *words = after.getRecord(thread);
      after.cells[thread] = words[MessageRecord::flag];
      for (unsigned round : seq(MessageRecord::rounds))
        words[MessageRecord::received + round] = before.getRecord(
            words[MessageRecord::sender + round])[MessageRecord::payload];
    }
  }
  void missFirstMessage(unsigned thread) {
    after.getRecord(thread)[MessageRecord::received] =
        before.getRecord(thread)[MessageRecord::received];
  }
  std::string complain() {
    return llvm::toString(judgeTrial(c, target, before, after));
  }

  Case c{{Kind::Store, Operation::Flavor::Message},
         &getValueType("i32"),
         Space::Global,
         Order::SeqCst};
  Trial before = makeTrial(c, target, Language::MLIR, Pattern::Hot, 0);
  Trial after = before;
};

TEST_F(MessageTrial, FindsAStalePayload) {
  EXPECT_EQ(complain(), "");
  after.getRecord(5)[MessageRecord::received + 1] = 0;
  EXPECT_THAT(complain(), HasSubstr("thread 5 acquired the flag"));
}

TEST_F(MessageTrial, LetsPartnersMissEachOtherOnlyBelowSeqCst) {
  missFirstMessage(0);
  EXPECT_EQ(complain(), "");
  missFirstMessage(threadCount - 1);
  EXPECT_THAT(complain(), HasSubstr("missed the other's"));
  c.order = Order::Acquire;
  EXPECT_EQ(complain(), "");
}

TEST_F(MessageTrial, DoesNotPassWhenNothingArrives) {
  c.order = Order::Acquire;
  after.words = before.words;
  EXPECT_THAT(complain(), HasSubstr("no thread saw"));
}

} // namespace
