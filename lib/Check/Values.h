//===- Values.h - The numbers that a case is tried with ---------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_CHECK_VALUES_H
#define GPUATOMIC_LIB_CHECK_VALUES_H

#include "Check/Reference.h"

#include <random>

namespace gpuatomic::check {

using Random = std::mt19937_64;

uint64_t getRandomBits(Scalar type, Random &random);

/// The values at which implementations go wrong: at most 14, so that a launch
/// has room for each pair of them in each lane of a word.
llvm::SmallVector<uint64_t, 14> getEdgeValues(Kind kind, Scalar type);

/// Gives operands to the accesses that contend for one cell, and returns the
/// cell's initial value. The values make a lost update show, and meet what
/// `judge` asks of them.
uint64_t chooseOperands(const Case &c, const Reference &reference,
                        llvm::MutableArrayRef<Access> accesses, Random &random);

} // namespace gpuatomic::check

#endif // GPUATOMIC_LIB_CHECK_VALUES_H
