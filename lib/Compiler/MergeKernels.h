//===- MergeKernels.h - One module of kernels -------------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_MERGEKERNELS_H
#define GPUATOMIC_LIB_COMPILER_MERGEKERNELS_H

#include "Compiler/Session.h"

namespace gpuatomic {

/// Moves the kernels of `file` that the options ask for into a new module, with
/// one `gpu.module` that names the target. Kernels that share a name are called
/// `MODULE::NAME`. Gives null after an error.
mlir::OwningOpRef<mlir::ModuleOp> mergeKernels(Session &session,
                                               mlir::ModuleOp file);

/// Adds upstream's passes that make a kernel of each `gpu.launch`.
void addOutlining(mlir::OpPassManager &pm);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_MERGEKERNELS_H
