//===- Manifest.h - All of a bundle but its code, as JSON -------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_BUNDLE_MANIFEST_H
#define GPUATOMIC_LIB_BUNDLE_MANIFEST_H

#include "gpuatomic/Bundle/Bundle.h"

namespace gpuatomic::detail {

std::string writeManifest(const Bundle &bundle);
/// Checks the form alone. `Bundle::verify` checks the meaning.
llvm::Expected<Bundle> readManifest(llvm::StringRef text);

} // namespace gpuatomic::detail

#endif // GPUATOMIC_LIB_BUNDLE_MANIFEST_H
