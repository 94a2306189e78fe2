//===- Source.h - The kernels that run the cases ----------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_CHECK_SOURCE_H
#define GPUATOMIC_LIB_CHECK_SOURCE_H

#include "Check/Layout.h"

#include <map>

namespace gpuatomic::check {

struct Source {
  struct Owner {
    size_t kernel;
    size_t position;
  };

  std::string text;
  /// The case to which the atomic op or fence at a line belongs.
  std::map<unsigned, Owner> owners;
};

/// Writes one module with a kernel for each list of cases.
Source writeSource(llvm::ArrayRef<KernelCases> kernels, Language language,
                   Api api);

/// The workgroup memory that a kernel declares for the case.
unsigned getWorkgroupBytes(const Case &c);

} // namespace gpuatomic::check

#endif // GPUATOMIC_LIB_CHECK_SOURCE_H
