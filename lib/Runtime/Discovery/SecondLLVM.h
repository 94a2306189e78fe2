//===- SecondLLVM.h - A driver's LLVM beside the program's ------*- C++ -*-===//
//
// GCC marks the static members of templates as unique in the whole process,
// whatever their symbol versions and however their libraries were opened. Two
// LLVMs that it built thus share their registries of options. If one has
// assertions, it aborts when the other registers the same names again.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_LIB_RUNTIME_DISCOVERY_SECONDLLVM_H
#define GPUATOMIC_LIB_RUNTIME_DISCOVERY_SECONDLLVM_H

#include "llvm/Support/Error.h"

namespace gpuatomic::detail {

/// Prepares to open the library at `driver`. If the LLVM beside it would share
/// variables with one that is loaded, loads a copy in memory that shares none.
llvm::Error keepLLVMsApart(llvm::StringRef driver);

} // namespace gpuatomic::detail

#endif // GPUATOMIC_LIB_RUNTIME_DISCOVERY_SECONDLLVM_H
