//===- ShaderVariables.h - Memory that has no addresses ---------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_CONVERSION_GPUATOMICTOSPIRV_SHADERVARIABLES_H
#define GPUATOMIC_LIB_CONVERSION_GPUATOMICTOSPIRV_SHADERVARIABLES_H

#include "gpuatomic/Target/Target.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace gpuatomic {

/// On an access: the one variable that it reaches.
inline constexpr llvm::StringLiteral variableAttrName = "gpuatomic.variable";

/// A shader can only index its workgroup, private and constant arrays: it has
/// no pointer to them that it could cast or pass on. This gives each array one
/// element type, and each access one array and that type's width. A pointer
/// into an array becomes a number, with the array's tag in its high half and
/// the offset in its low half, so that generic pointers work too.
mlir::LogicalResult resolveShaderVariables(mlir::gpu::GPUModuleOp module,
                                           const Target &target);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_CONVERSION_GPUATOMICTOSPIRV_SHADERVARIABLES_H
