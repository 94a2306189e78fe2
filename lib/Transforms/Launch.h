//===- Launch.h - Launch plans as attributes of kernels ---------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_LAUNCH_H
#define GPUATOMIC_LIB_TRANSFORMS_LAUNCH_H

#include "Bundle/Shorthand.h"
#include "gpuatomic/Bundle/Bundle.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace gpuatomic {

/// An entry point's part in the launch plan of a kernel. A `gpu.func` holds it
/// as its `gpuatomic.launch` attribute, with each expression as text.
struct Launch {
  /// An entry point with no attribute is its own kernel, launched as written.
  static mlir::FailureOr<Launch> read(mlir::gpu::GPUFuncOp entry);
  void write(mlir::gpu::GPUFuncOp entry) const;

  /// The name by which the user launches it.
  std::string kernel;
  /// It runs after the variant, and is not one itself.
  bool isAfter = false;
  std::vector<Expr> conditions;
  std::array<Expr, 3> grid;
  std::array<Expr, 3> block;
  /// The dynamic shared memory of a variant whose kernel has none.
  std::optional<Expr> sharedBytes;
  /// These two hold for the whole plan, and are read from its last variant.
  std::vector<Requirement> requirements;
  Expr passes = 1;
};

/// On an argument that the runtime computes: the expression for its value.
inline constexpr llvm::StringLiteral valueAttrName = "gpuatomic.value";
/// On an argument that is scratch memory: the expression for its length.
inline constexpr llvm::StringLiteral scratchAttrName = "gpuatomic.scratch";

/// Adds an argument after the others, with an expression under `attrName`.
mlir::BlockArgument appendArgument(mlir::gpu::GPUFuncOp entry, mlir::Type type,
                                   llvm::StringRef attrName, const Expr &expr);

/// Reads an expression that `entry` holds as a string attribute.
mlir::FailureOr<Expr> readExpr(mlir::gpu::GPUFuncOp entry,
                               mlir::Attribute text);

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
