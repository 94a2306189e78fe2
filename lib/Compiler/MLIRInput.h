//===- MLIRInput.h - The kernels of an MLIR file ----------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_MLIRINPUT_H
#define GPUATOMIC_LIB_COMPILER_MLIRINPUT_H

#include "Compiler/Session.h"

namespace gpuatomic {

/// Parses the source, and gives a module that holds one `gpu.module` with the
/// kernels to compile, wherever in the file they were. Null on an error.
mlir::OwningOpRef<mlir::ModuleOp> readKernels(Session &session);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_MLIRINPUT_H
