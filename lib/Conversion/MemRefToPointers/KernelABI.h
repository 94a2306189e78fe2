//===- KernelABI.h - How an entry point takes its arguments -----*- C++ -*-===//

#ifndef GPUATOMIC_LIB_CONVERSION_MEMREFTOPOINTERS_KERNELABI_H
#define GPUATOMIC_LIB_CONVERSION_MEMREFTOPOINTERS_KERNELABI_H

#include "gpuatomic/Bundle/Bundle.h"
#include "mlir/IR/Value.h"

namespace gpuatomic {

/// Describes a kernel's argument, or reports why no launch can pass it.
mlir::FailureOr<Parameter> describeParameter(mlir::BlockArgument argument);

/// What the entry point takes for the parameter at `position`: a scalar's bits,
/// or a pointer, then the dynamic sizes, then the dynamic strides.
llvm::SmallVector<EntryArgument> getEntryArguments(const Parameter &parameter,
                                                   unsigned position);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_CONVERSION_MEMREFTOPOINTERS_KERNELABI_H
