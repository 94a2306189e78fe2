gpuatomic_add_mlir_library(GPUAtomicIR
  Dialect.cpp
  Ops.cpp
  Types.cpp
  Verifiers.cpp
  LINK GPUAtomicTarget)
