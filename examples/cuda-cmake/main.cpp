// Runs each kernel, and compares its result with a serial one. The inputs are
// small whole numbers, so the sums are exact in any order.

#include "kernels.h"

#include <algorithm>
#include <cstdio>
#include <random>

template <typename T>
static bool report(const char *name, const Timed<T> &result,
                   const std::vector<T> &expected) {
  bool isRight = result.values == expected;
  std::printf("%s: %s, %.3f ms\n", name, isRight ? "right" : "WRONG",
              result.milliseconds);
  return isRight;
}

int main() {
  constexpr int count = 1 << 24, groupCount = 6;
  std::mt19937 random(0);
  std::vector<int> groups(count);
  std::vector<double> prices(count), sums(groupCount), squares(1);
  std::vector<float> heights(count);
  for (int i = 0; i < count; ++i) {
    groups[i] = static_cast<int>(random() % groupCount);
    prices[i] = static_cast<double>(random() % 100);
    heights[i] = static_cast<float>(random());
    sums[groups[i]] += prices[i];
    squares[0] += prices[i] * prices[i];
  }

  bool isRight =
      report("group by", sumByGroup(groups, prices, groupCount), sums);
  isRight &= report("dot product", dotProduct(prices, prices), squares);
  isRight &= report("maximum", findMaximum(heights),
                    {*std::max_element(heights.begin(), heights.end())});
  return isRight ? 0 : 1;
}
