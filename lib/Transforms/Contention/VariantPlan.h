//===- VariantPlan.h - Which variants a kernel gets -------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_CONTENTION_VARIANTPLAN_H
#define GPUATOMIC_LIB_TRANSFORMS_CONTENTION_VARIANTPLAN_H

#include "Analysis/Accumulation.h"
#include "gpuatomic/Bundle/Expr.h"

namespace gpuatomic {

/// Workgroup memory that stands in front of one accumulator.
struct TablePlan {
  enum class Form : uint8_t {
    /// A slot for each fixed address.
    Slots,
    /// A copy of the whole buffer, or several.
    Copy,
    /// A direct-mapped cache that keeps the first key to reach each slot.
    Cache,
  };

  const Accumulator *accumulator;
  Form form;
  unsigned capacity;
};

/// A variant whose workgroups loop over the user's grid.
struct VariantPlan {
  llvm::StringRef suffix;
  llvm::SmallVector<TablePlan> tables;
  std::vector<Expr> conditions;

  /// The threads of a workgroup, or 0 to keep the user's workgroups.
  unsigned workgroupSize = 0;
  /// How many of the user's threads one thread runs in lockstep.
  unsigned width = 1;
  /// Those are neighbours, for vector accesses. If not they are a workgroup
  /// apart, which keeps scalar accesses as coalesced as they were.
  bool adjacent = false;
  /// The kernel reads its position along x alone.
  bool isLinear = false;
  Expr workgroups;
};

/// The variants worth building, in the order that a launch tries them.
llvm::SmallVector<VariantPlan>
planVariants(mlir::gpu::GPUFuncOp kernel,
             const KernelAccumulation &accumulation, const Target &target);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_CONTENTION_VARIANTPLAN_H
