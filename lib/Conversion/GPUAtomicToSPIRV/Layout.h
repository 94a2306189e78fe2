//===- Layout.h - Sizes of the llvm dialect's types -------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_CONVERSION_GPUATOMICTOSPIRV_LAYOUT_H
#define GPUATOMIC_LIB_CONVERSION_GPUATOMICTOSPIRV_LAYOUT_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace gpuatomic {

/// The bytes from one value of `type` in an array to the next. Each scalar and
/// vector is aligned to its size, as in PTX and on the host. MLIR's default
/// layout would align an i64 to 4 bytes.
uint64_t getStride(mlir::Type type);

uint64_t getFieldOffset(mlir::LLVM::LLVMStructType type, unsigned field);

/// The array of 64-bit words that holds `alloca`, by its length.
mlir::FailureOr<uint64_t> countWords(mlir::LLVM::AllocaOp alloca);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_CONVERSION_GPUATOMICTOSPIRV_LAYOUT_H
