//===- Output.h - The last step of both paths -------------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_OUTPUT_H
#define GPUATOMIC_LIB_COMPILER_OUTPUT_H

#include "Compiler/Session.h"

namespace llvm {
class Module;
} // namespace llvm

namespace gpuatomic {

/// The names of the source's functions, and where each is.
using FunctionPlaces = std::vector<std::pair<std::string, mlir::Location>>;

/// The output that the options ask for, from a bundle's parts. `bundle.target`
/// is filled in here, but for the subgroup size that it needs.
mlir::FailureOr<std::string> finishSPIRV(Session &session, Bundle bundle,
                                         llvm::ArrayRef<uint32_t> words,
                                         const FunctionPlaces &places);
mlir::FailureOr<std::string> finishPTX(Session &session, Bundle bundle,
                                       std::string ptx);

/// `sourceVersion` is the LLVM that wrote the input, or 0. The module is of no
/// use afterwards.
mlir::FailureOr<std::string> finishLLVM(Session &session, llvm::Module &module,
                                        unsigned sourceVersion = 0);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_OUTPUT_H
