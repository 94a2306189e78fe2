//===- Output.h - The last step of both paths -------------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_OUTPUT_H
#define GPUATOMIC_LIB_COMPILER_OUTPUT_H

#include "Compiler/Session.h"

namespace gpuatomic {

/// The output that the options ask for, from a bundle's parts. `bundle.target`
/// is filled in here.
mlir::FailureOr<std::string> finishSPIRV(Session &session, Bundle bundle,
                                         llvm::ArrayRef<uint32_t> words);
mlir::FailureOr<std::string> finishPTX(Session &session, Bundle bundle,
                                       std::string ptx);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_OUTPUT_H
