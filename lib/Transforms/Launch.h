//===- Launch.h - Reading and writing launch plans --------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_LAUNCH_H
#define GPUATOMIC_LIB_TRANSFORMS_LAUNCH_H

#include "Bundle/Shorthand.h"
#include "IR/Exprs.h"
#include "gpuatomic/Bundle/Bundle.h"
#include "gpuatomic/IR/Ops.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace gpuatomic {

/// An entry point's part in a plan. By default it is launched as the user asks.
struct Launch {
  explicit Launch(mlir::gpu::GPUFuncOp entry) : entry(entry) {}

  mlir::gpu::GPUFuncOp entry;
  std::vector<Expr> conditions;
  std::array<Expr, 3> grid = launch::extent(Expr::Op::Grid);
  std::array<Expr, 3> block = launch::extent(Expr::Op::Block);
  /// The dynamic shared memory of a variant whose kernel has none.
  std::optional<Expr> sharedBytes;
};

/// What a `gpuatomic.plan` says, or would say of a kernel that has none.
struct LaunchPlan {
  /// Gives one for each kernel, in the order of their last variants. Also reads
  /// the `gpuatomic.launch` attributes that older releases wrote.
  static mlir::FailureOr<std::vector<LaunchPlan>>
  read(mlir::gpu::GPUModuleOp module);
  /// Replaces the op or the attributes that the plan was read from.
  void write();
  /// Erases it with its entry points.
  void erase();

  llvm::SmallVector<mlir::gpu::GPUFuncOp> getEntries() const;

  /// The name by which the user launches it.
  std::string kernel;
  std::vector<Launch> variants, after;
  std::vector<Requirement> requirements;
  Expr passes = 1;
  PlanOp op;
};

/// Tells whether `kernel` is only the name of a plan.
bool followsPlan(mlir::gpu::GPUFuncOp kernel);

/// Adds an argument after the others, with an expression under `attrName`.
mlir::BlockArgument appendArgument(mlir::gpu::GPUFuncOp entry, mlir::Type type,
                                   llvm::StringRef attrName, const Expr &expr);

/// Moves `gpu.known_block_size` and `gpu.known_grid_size` to the attributes of
/// the op itself, which are the ones that the passes keep true.
void adoptKnownSizes(mlir::gpu::GPUFuncOp kernel);

/// Copies `kernel` in front of itself, under a name that is made unique, and
/// without a vendor's bounds on its launch.
mlir::gpu::GPUFuncOp cloneKernel(mlir::gpu::GPUFuncOp kernel,
                                 const llvm::Twine &name,
                                 mlir::SymbolTable &symbols);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_LAUNCH_H
