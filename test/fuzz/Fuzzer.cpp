//===- Fuzzer.cpp - libFuzzer's entry to one property ---------------------===//

#include "Properties.h"
#include "Support/Output.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::test;

static const Property &getProperty() {
  static const std::vector<Property> all = getProperties();
  return *find_if(
      all, [](const Property &p) { return p.name == GPUATOMIC_PROPERTY; });
}

// NOLINTBEGIN(readability-identifier-naming)

/// Puts the seeds in the corpus, if a folder is the last argument.
extern "C" int LLVMFuzzerInitialize(int *argc, char ***argv) {
  StringRef corpus = (*argv)[*argc - 1];
  if (sys::fs::is_directory(corpus))
    for (auto [index, seed] : enumerate(getProperty().seeds))
      ExitOnError()(writeFile((corpus + "/seed-" + Twine(index)).str(), seed));
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  getProperty().holds({reinterpret_cast<const char *>(data), size});
  return 0;
}

// NOLINTEND(readability-identifier-naming)
