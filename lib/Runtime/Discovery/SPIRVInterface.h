//===- SPIRVInterface.h - What a SPIR-V module needs and takes --*- C++ -*-===//

#ifndef GPUATOMIC_LIB_RUNTIME_DISCOVERY_SPIRVINTERFACE_H
#define GPUATOMIC_LIB_RUNTIME_DISCOVERY_SPIRVINTERFACE_H

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

#include <vector>

namespace gpuatomic::detail {

/// The little that code on the way to a driver must know of a module. Reading
/// it needs no SPIRV-Tools, and is no validation.
struct SPIRVInterface {
  static llvm::Expected<SPIRVInterface> read(llvm::StringRef code);

  unsigned minorVersion = 0;
  std::vector<uint32_t> capabilities;
  /// For each entry point, which of its arguments point at device memory.
  llvm::StringMap<std::vector<bool>> entries;
};

} // namespace gpuatomic::detail

#endif // GPUATOMIC_LIB_RUNTIME_DISCOVERY_SPIRVINTERFACE_H
