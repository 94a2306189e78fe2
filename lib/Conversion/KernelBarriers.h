//===- KernelBarriers.h - Barriers around ordered atomics -------*- C++ -*-===//
//
// Intel's compiler fences only the memory that an atomic is on, whatever its
// semantics name. A flag in one memory may guard data in the other, so in
// Kernel SPIR-V that memory gets barriers of its own.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_LIB_CONVERSION_KERNELBARRIERS_H
#define GPUATOMIC_LIB_CONVERSION_KERNELBARRIERS_H

#include "gpuatomic/IR/Ops.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVEnums.h"

namespace gpuatomic {

/// The semantics of the barriers before and after an op, or `None` for none.
struct KernelBarriers {
  /// `fenced` is the memory that the op's own instruction orders, if any.
  KernelBarriers(AccessOp op, std::optional<Space> fenced);

  mlir::spirv::MemorySemantics before = mlir::spirv::MemorySemantics::None;
  mlir::spirv::MemorySemantics after = mlir::spirv::MemorySemantics::None;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_CONVERSION_KERNELBARRIERS_H
