//===- ControlFlow.h - From scf to branches, in linear time -----*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_CONTROLFLOW_H
#define GPUATOMIC_LIB_COMPILER_CONTROLFLOW_H

namespace mlir {
class OpPassManager;
} // namespace mlir

namespace gpuatomic {

/// Adds what `convert-scf-to-cf` does. That pass goes forwards, and moves the
/// rest of a block at each op, which takes time and memory with the square of
/// the block's length.
void addSCFLowering(mlir::OpPassManager &pm);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_CONTROLFLOW_H
