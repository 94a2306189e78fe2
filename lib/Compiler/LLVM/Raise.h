//===- Raise.h - LLVM's atomics as gpuatomic ops ----------------*- C++ -*-===//
//
// A module does not come through MLIR unchanged, so only its atomics go there.
// Each becomes a function of its own, a stub. Once lowered and translated, the
// stub is inlined where the atomic was.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_RAISE_H
#define GPUATOMIC_LIB_COMPILER_LLVM_RAISE_H

#include "Compiler/LLVM/IR/Site.h"
#include "Compiler/LLVM/Stubs.h"

namespace gpuatomic {

/// A float stays one. Anything else is its bits.
mlir::Type convertScalar(mlir::Builder &builder, llvm::Type *type,
                         unsigned bits);

/// Builds the stub of `site`. It takes the pointer, then whichever there is of
/// the expected value, the operand and the captures, and returns a value if one
/// is used.
mlir::func::FuncOp raise(Stubs &stubs, mlir::Location loc, const Site &site);

/// The stub's atomic op or fence.
mlir::Operation *getAtomic(mlir::func::FuncOp stub);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_RAISE_H
