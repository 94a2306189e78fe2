//===- SweepTest.cpp - What the smaller sweeps still cover ----------------===//

#include "Check/Sweep.h"

#include <gtest/gtest.h>

using namespace gpuatomic;
using namespace gpuatomic::check;

namespace {

template <typename Projection>
auto collect(const std::vector<Case> &cases, Projection project) {
  std::set<decltype(project(cases.front()))> seen;
  for (const Case &c : cases)
    seen.insert(project(c));
  return seen;
}

std::vector<Case> list(Coverage coverage, Language language = Language::MLIR) {
  return listCases(coverage, language, Api::LevelZero);
}

TEST(Sweep, DefaultMissesNoCombinationThatItPromises) {
  std::vector<Case> all = list(Coverage::Full), some = list(Coverage::Default);
  auto expectSame = [&](auto project) {
    EXPECT_TRUE(collect(all, project) == collect(some, project));
  };
  expectSame([](const Case &c) {
    return std::tuple(c.operation.getName(), c.type, c.space);
  });
  expectSame([](const Case &c) {
    return std::tuple(c.operation.getName(), c.type, c.asLoop, c.optimized);
  });
  expectSame([](const Case &c) {
    return std::tuple(c.operation.getName(), c.type, c.asLoop, c.usesResult);
  });
  expectSame(
      [](const Case &c) { return std::tuple(c.space, c.order, c.scope); });
  expectSame([](const Case &c) { return std::tuple(c.type, c.order); });
  expectSame([](const Case &c) { return std::tuple(c.type, c.scope); });
  expectSame(
      [](const Case &c) { return std::tuple(c.operation.getName(), c.order); });
  expectSame(
      [](const Case &c) { return std::tuple(c.operation.getName(), c.scope); });
}

TEST(Sweep, QuickHasEveryOperationOnEveryScalar) {
  auto project = [](const Case &c) {
    return c.type->form == ValueType::Form::Vector
               ? std::string()
               : c.operation.getName() + " " + c.type->name.str();
  };
  EXPECT_EQ(collect(list(Coverage::Quick), project),
            collect(list(Coverage::Default), project));
}

TEST(Sweep, LLVMHasAllTwentyOneOperationsOfAtomicRMW) {
  auto kinds = collect(list(Coverage::Quick, Language::LLVM),
                       [](const Case &c) { return c.operation.kind; });
  for (Kind other :
       {Kind::Load, Kind::Store, Kind::CompareExchange, Kind::Fence})
    EXPECT_EQ(kinds.erase(other), 1U);
  EXPECT_EQ(kinds.size(), 21U);
}

} // namespace
