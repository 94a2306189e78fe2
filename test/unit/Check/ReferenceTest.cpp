//===- ReferenceTest.cpp - The serial meaning of each kind ----------------===//

#include "Check/Reference.h"
#include "Check/Values.h"
#include "llvm/ADT/bit.h"

#include <gtest/gtest.h>

using namespace gpuatomic;
using namespace gpuatomic::check;

namespace {

struct Example {
  Kind kind;
  Scalar type;
  uint64_t current, operand, result;
};

TEST(Reference, GivesResultsThatWereWorkedOutOnPaper) {
  const Example examples[] = {
      {Kind::AddI, Scalar::I8, 0xff, 2, 1},
      {Kind::SubI, Scalar::I16, 1, 2, 0xffff},
      {Kind::MulI, Scalar::I8, 0x81, 3, 0x83},
      {Kind::AndI, Scalar::I8, 0x0c, 0x0a, 0x08},
      {Kind::OrI, Scalar::I8, 0x0c, 0x0a, 0x0e},
      {Kind::XorI, Scalar::I8, 0x0c, 0x0a, 0x06},
      {Kind::NandI, Scalar::I8, 0x0c, 0x0a, 0xf7},
      {Kind::MinS, Scalar::I8, 1, 0x80, 0x80},
      {Kind::MinU, Scalar::I8, 1, 0x80, 1},
      {Kind::MaxS, Scalar::I32, 1, 0x80000000, 1},
      {Kind::MaxU, Scalar::I32, 1, 0x80000000, 0x80000000},
      {Kind::IncWrap, Scalar::I32, 3, 4, 4},
      {Kind::IncWrap, Scalar::I32, 4, 4, 0},
      {Kind::DecWrap, Scalar::I32, 0, 4, 4},
      {Kind::DecWrap, Scalar::I32, 4, 4, 3},
      {Kind::DecWrap, Scalar::I32, 9, 4, 4},
      {Kind::SubUCond, Scalar::I64, 3, 4, 3},
      {Kind::SubUCond, Scalar::I64, 4, 4, 0},
      {Kind::SubUSat, Scalar::I64, 3, 4, 0},
      {Kind::Update, Scalar::I8, 0x40, 1, 0x41},
      {Kind::Load, Scalar::F32, 7, 9, 7},
      {Kind::Store, Scalar::F32, 7, 9, 9},
      // 256 + 1 is a tie, and goes to the even neighbour.
      {Kind::AddF, Scalar::BF16, 0x4380, 0x3f80, 0x4380},
      {Kind::SubF, Scalar::F16, 0x3c00, 0x4000, 0xbc00},
      {Kind::Update, Scalar::F16, 0x3c00, 0x4000, 0x3c00},
      {Kind::MinimumF, Scalar::F16, 0, 0x8000, 0x8000},
      {Kind::MaximumF, Scalar::F16, 0x8000, 0, 0},
      {Kind::MaxNumF, Scalar::F16, 0x7e00, 0xbc00, 0xbc00},
      {Kind::MinNumF, Scalar::F16, 0x3c00, 0xffff, 0x3c00},
      // (1 + 2i) + (1 - 2i) = 2, and (1 + 2i)(1 - 2i) = 5.
      {Kind::AddF, Scalar::ComplexF32, 0x400000003f800000, 0xc00000003f800000,
       0x40000000},
      {Kind::MulF, Scalar::ComplexF32, 0x400000003f800000, 0xc00000003f800000,
       0x40a00000},
  };
  for (auto [kind, type, current, operand, result] : examples)
    EXPECT_EQ((Reference{kind, type}.apply(current, {operand})), result)
        << getName(kind).str() << " " << current << " " << operand;
}

TEST(Reference, AllowsWhatTheHostComputes) {
  auto edges = getEdgeValues(Kind::AddF, Scalar::F64);
  for (uint64_t current : edges) {
    for (uint64_t operand : edges) {
      auto x = llvm::bit_cast<double>(current);
      auto y = llvm::bit_cast<double>(operand);
      for (auto [kind, result] :
           {std::pair(Kind::AddF, x + y), std::pair(Kind::SubF, x - y),
            std::pair(Kind::MulF, x * y)})
        EXPECT_TRUE((Reference{kind, Scalar::F64}.allows(
            current, {operand}, llvm::bit_cast<uint64_t>(result))));
    }
  }
}

TEST(Reference, TakesAnyNaNFromArithmeticOnly) {
  Reference maximum{Kind::MaximumF, Scalar::F16};
  EXPECT_TRUE(maximum.allows(0x3c00, {0x7e01}, 0xffff));
  EXPECT_FALSE(maximum.allows(0x3c00, {0x7e01}, 0x3c00));
  Reference assign{Kind::Assign, Scalar::F16};
  EXPECT_FALSE(assign.allows(0, {0x7c01}, 0x7e01));
}

TEST(Reference, ComparesBitsInAnExchange) {
  Reference exchange{Kind::CompareExchange, Scalar::F16};
  EXPECT_EQ(exchange.apply(0x7e01, {5, 0x7e01}), 5U);
  EXPECT_EQ(exchange.apply(0x8000, {5, 0}), 0x8000U);
}

TEST(Reference, TakesEitherZeroOnlyFromMinNumAndMaxNum) {
  EXPECT_TRUE((Reference{Kind::MinNumF, Scalar::F16}.allows(0, {0x8000}, 0)));
  EXPECT_FALSE((Reference{Kind::MinimumF, Scalar::F16}.allows(0, {0x8000}, 0)));
  EXPECT_FALSE(
      (Reference{Kind::AddF, Scalar::F16, true}.allows(0x8000, {0x8000}, 0)));
}

TEST(Reference, FlushesOnlyWhereThatIsAllowed) {
  Target target;
  auto get = [&](Operation operation, llvm::StringRef type) {
    return Reference::get({operation, &getValueType(type)}, target);
  };
  Reference add = get({Kind::AddF}, "f32");
  EXPECT_TRUE(add.allows(1, {1}, 2));
  EXPECT_TRUE(add.allows(1, {1}, 0));
  EXPECT_TRUE(add.allows(0x00800000, {1}, 0x00800000));
  EXPECT_FALSE(add.allows(1, {1}, 3));
  EXPECT_FALSE(add.allows(0x00800000, {1}, 0));
  EXPECT_FALSE(
      get({Kind::AddF, Operation::Flavor::Preserve}, "f32").allows(1, {1}, 0));

  EXPECT_TRUE(get({Kind::MulF}, "bf16").mayFlush);
  target.keepsSubnormals = {Scalar::F32};
  EXPECT_FALSE(get({Kind::MulF}, "bf16").mayFlush);
  EXPECT_TRUE(get({Kind::MulF}, "f64").mayFlush);
}

} // namespace
