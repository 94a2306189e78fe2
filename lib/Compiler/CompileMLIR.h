//===- CompileMLIR.h - The path from MLIR kernels ---------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_COMPILEMLIR_H
#define GPUATOMIC_LIB_COMPILER_COMPILEMLIR_H

#include "Compiler/Session.h"

namespace gpuatomic {

mlir::FailureOr<std::string> compileMLIR(Session &session);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_COMPILEMLIR_H
