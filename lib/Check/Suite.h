//===- Suite.h - Compiled cases, and their folder on disk -------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_CHECK_SUITE_H
#define GPUATOMIC_LIB_CHECK_SUITE_H

#include "Check/Layout.h"

namespace gpuatomic::check {

/// Kernels that the compiler and the driver each build in one go.
struct Module {
  /// A serialised bundle.
  std::string bundle;
  std::vector<KernelCases> kernels;
};

struct Suite {
  /// What the cases were compiled for, before any `--atomics none`.
  Target target;
  Language language = Language::MLIR;
  std::vector<Module> modules = {};
  /// The cases that did not compile.
  std::vector<Outcome> dropped = {};

  /// Lists what has become of every case, dropped or not.
  std::vector<Outcome> getOutcomes() const;

  /// Writes the suite into a folder that exists. Other files there stay.
  llvm::Error save(llvm::StringRef folder) const;
  static llvm::Expected<Suite> load(llvm::StringRef folder);
};

} // namespace gpuatomic::check

#endif // GPUATOMIC_LIB_CHECK_SUITE_H
