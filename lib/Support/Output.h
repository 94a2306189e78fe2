//===- Output.h - Files that appear whole or not at all ---------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_SUPPORT_OUTPUT_H
#define GPUATOMIC_LIB_SUPPORT_OUTPUT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace gpuatomic {

/// Files that replace what is at their paths only in `commit`. A path may be
/// `-` for standard output, a device or a pipe; those are written in place.
class OutputFiles {
public:
  OutputFiles() = default;
  OutputFiles(const OutputFiles &) = delete;
  OutputFiles &operator=(const OutputFiles &) = delete;
  ~OutputFiles();

  /// Writes the pieces, one after another, to a temporary file beside `path`.
  llvm::Error add(llvm::StringRef path, llvm::ArrayRef<llvm::StringRef> pieces);
  llvm::Error commit();

private:
  llvm::Error stage(llvm::StringRef path,
                    llvm::ArrayRef<llvm::StringRef> pieces);

  struct Pending {
    std::string temporary;
    std::string destination;
  };
  std::vector<Pending> pending;
};

/// Writes one file through `OutputFiles`.
llvm::Error writeFile(llvm::StringRef path, llvm::StringRef bytes);

/// Tells early, before long work, whether `path` can be written.
llvm::Error checkWritable(llvm::StringRef path);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_SUPPORT_OUTPUT_H
