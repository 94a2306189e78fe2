//===- Matchers.h - Checking results that may be errors ---------*- C++ -*-===//

#ifndef GPUATOMIC_TEST_UNIT_SUPPORT_MATCHERS_H
#define GPUATOMIC_TEST_UNIT_SUPPORT_MATCHERS_H

#include "llvm/Support/Error.h"

#include <gmock/gmock.h>

namespace gpuatomic::test {

/// The message of a failure, or the empty string for a success.
inline std::string errorOf(llvm::Error error) {
  return llvm::toString(std::move(error));
}

template <typename T>
std::string errorOf(llvm::Expected<T> result) {
  return errorOf(result.takeError());
}

/// The value of a result that the rest of the test cannot do without.
template <typename T>
T valueOf(llvm::Expected<T> result) {
  if (!result)
    llvm::reportFatalUsageError(result.takeError());
  return std::move(*result);
}

} // namespace gpuatomic::test

#define EXPECT_REFUSED(result, part)                                           \
  EXPECT_THAT(::gpuatomic::test::errorOf(result), ::testing::HasSubstr(part))
#define EXPECT_ACCEPTED(result)                                                \
  EXPECT_EQ(::gpuatomic::test::errorOf(result), "")

#endif // GPUATOMIC_TEST_UNIT_SUPPORT_MATCHERS_H
