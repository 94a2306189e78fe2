//===- PropertyTest.cpp - The properties under seeded mutation ------------===//

#include "Properties.h"

#include <gtest/gtest.h>
#include <random>

using namespace gpuatomic::test;

/// Changes a byte or a digit, cuts a piece out, or repeats one.
static void mutate(std::string &text, std::mt19937 &random) {
  if (text.empty())
    return;
  size_t place = random() % text.size(), length = 1 + random() % 8;
  size_t digit = text.find_first_of("0123456789", place);
  switch (random() % 5) {
  case 0:
    text[place] = char(random());
    break;
  case 1:
    text.erase(place, length);
    break;
  case 2:
    text.insert(random() % text.size(), text.substr(place, length));
    break;
  default:
    if (digit != std::string::npos)
      text[digit] = '0' + random() % 10;
  }
}

TEST(Parsers, MutatedInputIsRefusedOrConsistent) {
  constexpr int rounds = 4000;
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
  for (const Property &property : getProperties()) {
    SCOPED_TRACE(property.name.str());
    for (const std::string &seed : property.seeds)
      EXPECT_TRUE(property.holds(seed)) << seed;
    int accepted = 0;
    for (int round = 0; round < rounds; ++round) {
      std::string input = property.seeds[round % property.seeds.size()];
      for (int count = 1 + random() % 3; count > 0; --count)
        mutate(input, random);
      accepted += property.holds(input);
    }
    // Both outcomes must be common, or the mutations test little.
    EXPECT_GT(accepted, rounds / 100);
    EXPECT_LT(accepted, rounds * 9 / 10);
  }
}
