//===- Npy.h - NumPy's array files ------------------------------*- C++ -*-===//

#ifndef GPUATOMIC_TOOLS_ATOMIC_RUN_NPY_H
#define GPUATOMIC_TOOLS_ATOMIC_RUN_NPY_H

#include "Array.h"

namespace gpuatomic::run {

/// Reads versions 1 to 3, in either byte order, in C or Fortran order.
llvm::Expected<Array> parseNpy(llvm::StringRef bytes);
llvm::Expected<Array> readNpy(llvm::StringRef path);

/// What goes before the array's bytes in a file. bf16 is saved as `uint16`.
std::string getNpyHeader(const Array &array);

} // namespace gpuatomic::run

#endif // GPUATOMIC_TOOLS_ATOMIC_RUN_NPY_H
