//===- Libdevice.h - NVIDIA's library of math -------------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LIBDEVICE_H
#define GPUATOMIC_LIB_COMPILER_LIBDEVICE_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace gpuatomic {

/// Gives a body to each function of libdevice that `module` calls.
llvm::Error linkLibdevice(llvm::Module &module);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LIBDEVICE_H
