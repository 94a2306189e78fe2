//===- Names.h - How the enumerations are spelt -----------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TARGET_NAMES_H
#define GPUATOMIC_LIB_TARGET_NAMES_H

#include "llvm/ADT/StringRef.h"

namespace gpuatomic::detail {

// Each is in the order of its enumeration.
inline constexpr llvm::StringRef apiNames[] = {"level-zero", "vulkan", "cuda"};
inline constexpr llvm::StringRef scalarNames[] = {
    "i1",   "i8",  "i16", "i32",          "i64",         "f16",
    "bf16", "f32", "f64", "complex<f32>", "complex<f64>"};
inline constexpr llvm::StringRef memoryNames[] = {"global", "workgroup"};
inline constexpr llvm::StringRef supportNames[] = {"absent", "driver-loop",
                                                   "native", "driver-lock"};

} // namespace gpuatomic::detail

#endif // GPUATOMIC_LIB_TARGET_NAMES_H
