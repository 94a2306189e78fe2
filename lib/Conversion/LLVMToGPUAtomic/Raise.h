//===- Raise.h - LLVM's atomics as gpuatomic ops ----------------*- C++ -*-===//
//
// A module does not come through MLIR unchanged, so only its atomics go there.
// Each becomes a function of its own, a stub. Once lowered and translated, the
// stub is inlined where the atomic was.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_LIB_CONVERSION_LLVMTOGPUATOMIC_RAISE_H
#define GPUATOMIC_LIB_CONVERSION_LLVMTOGPUATOMIC_RAISE_H

#include "Conversion/LLVMToGPUAtomic/Site.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace gpuatomic {

/// Builds the stub of `site`. It takes the pointer, then whichever there is of
/// the expected value and the operand, and returns a value if one is used.
/// Values cross as integers, so that lowering cannot change the signature.
/// `mayMeetFence` says that the site's thread may run a fence too.
mlir::func::FuncOp raise(mlir::OpBuilder &builder, mlir::Location loc,
                         llvm::StringRef name, const Site &site,
                         bool mayMeetFence);

/// Replaces the site's instruction by the body of its lowered stub.
void splice(const Site &site, llvm::Function &stub);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_CONVERSION_LLVMTOGPUATOMIC_RAISE_H
