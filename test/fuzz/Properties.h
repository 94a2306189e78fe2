//===- Properties.h - What must hold for any input to a parser --*- C++ -*-===//
//
// Each function tells whether the parser accepted the input, and aborts if what
// it accepted is inconsistent. The fuzzers and a seeded test share them.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_TEST_FUZZ_PROPERTIES_H
#define GPUATOMIC_TEST_FUZZ_PROPERTIES_H

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace gpuatomic::test {

struct Property {
  llvm::StringRef name;
  bool (*holds)(llvm::StringRef input);
  /// Valid inputs to start from.
  std::vector<std::string> seeds;
};

/// `argument`, `bundle`, `npy` and `target`.
std::vector<Property> getProperties();

} // namespace gpuatomic::test

#endif // GPUATOMIC_TEST_FUZZ_PROPERTIES_H
