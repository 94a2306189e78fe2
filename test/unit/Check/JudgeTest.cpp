//===- JudgeTest.cpp - Which histories count as atomic --------------------===//

#include "Check/Judge.h"
#include "Check/Values.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <gmock/gmock.h>

using namespace gpuatomic;
using namespace gpuatomic::check;
using testing::HasSubstr;

namespace {

std::string complain(Kind kind, Scalar type, const History &history) {
  return llvm::toString(judge({kind, type}, history));
}

Access returning(uint64_t old, uint64_t operand) { return {operand, 0, old}; }

bool fitsByTryingEveryOrder(const Reference &reference,
                            const History &history) {
  auto order = llvm::to_vector(llvm::seq(history.accesses.size()));
  do {
    uint64_t value = history.initial;
    bool fits = llvm::all_of(order, [&](size_t next) {
      const Access &access = history.accesses[next];
      return std::exchange(value, reference.apply(value, access)) == access.old;
    });
    if (fits && value == history.final)
      return true;
  } while (std::next_permutation(order.begin(), order.end()));
  return false;
}

TEST(Judge, AgreesWithTryingEveryOrder) {
  Random random(1); // NOLINT(bugprone-random-generator-seed)
  unsigned fitting = 0;
  for (unsigned round = 0; round < 20000; ++round) {
    Reference reference{round % 2 ? Kind::Assign : Kind::XorI, Scalar::I8};
    std::vector<Access> accesses(1 + random() % 5);
    for (Access &access : accesses)
      access = {random() % 3, 0, random() % 3};
    History history{random() % 3, random() % 3, accesses, true};
    bool fits = fitsByTryingEveryOrder(reference, history);
    ASSERT_EQ(!llvm::errorToBool(judge(reference, history)), fits) << round;
    fitting += fits;
  }
  EXPECT_GT(fitting, 1000U);
}

TEST(Judge, FindsALostUpdate) {
  Access twice[] = {returning(0, 1), returning(0, 1)};
  EXPECT_THAT(complain(Kind::AddI, Scalar::I32, {0, 1, twice, true}),
              HasSubstr("no serial order"));
  EXPECT_THAT(complain(Kind::AddI, Scalar::I32, {0, 1, twice, false}),
              HasSubstr("became 0x1, not 0x2"));
}

TEST(Judge, FindsACycleThatTheCellNeverEntered) {
  Access accesses[] = {returning(0, 1), returning(7, 8), returning(8, 7)};
  EXPECT_THAT(complain(Kind::Assign, Scalar::I32, {0, 1, accesses, true}),
              HasSubstr("none leads from 0x0"));
}

TEST(Judge, FindsAChangedNeighbour) {
  EXPECT_EQ(complain(Kind::AddI, Scalar::I8, {3, 3, {}, true}), "");
  EXPECT_THAT(complain(Kind::AddI, Scalar::I8, {3, 4, {}, true}),
              HasSubstr("no op addressed it"));
}

TEST(Judge, FindsATornStore) {
  Access stores[] = {{0x1111}, {0x2222}};
  EXPECT_EQ(complain(Kind::Store, Scalar::I16, {0, 0x1111, stores}), "");
  EXPECT_THAT(complain(Kind::Store, Scalar::I16, {0, 0x1122, stores}),
              HasSubstr("none of 2 threads wrote"));
}

TEST(Judge, FindsAWeakCompareExchange) {
  Access spurious{/*operand=*/5, /*expected=*/5, /*old=*/5, false};
  EXPECT_THAT(
      complain(Kind::CompareExchange, Scalar::I8, {5, 5, spurious, true}),
      HasSubstr("reported failure"));
}

TEST(Judge, WantsTheFirstNaNBackExactly) {
  Access exact[] = {returning(0x7c01, 0x3c00), returning(0x7fff, 0x3c00)};
  EXPECT_EQ(complain(Kind::AddF, Scalar::F16, {0x7c01, 0xfe00, exact, true}),
            "");
  Access quietened = returning(0x7e01, 0x3c00);
  EXPECT_THAT(
      complain(Kind::AddF, Scalar::F16, {0x7c01, 0x7e01, quietened, true}),
      HasSubstr("which no op returned"));
}

} // namespace
