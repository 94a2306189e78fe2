//===- Request.h - What the command line asks to run ------------*- C++ -*-===//

#ifndef GPUATOMIC_TOOLS_ATOMIC_RUN_REQUEST_H
#define GPUATOMIC_TOOLS_ATOMIC_RUN_REQUEST_H

#include "ArgumentText.h"
#include "Options.h"

namespace gpuatomic::run {

/// The options of a run with their text read and their files loaded, so that a
/// mistake in them is found before a device is opened.
struct Request {
  static llvm::Expected<Request> read(const Options &options);

  struct Save {
    size_t index;
    std::string path;
  };

  LaunchOptions launch;
  /// None is a `FileArgument`.
  std::vector<ParsedArgument> arguments;
  std::vector<size_t> prints;
  std::vector<Save> saves;
};

} // namespace gpuatomic::run

#endif // GPUATOMIC_TOOLS_ATOMIC_RUN_REQUEST_H
