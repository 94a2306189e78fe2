gpuatomic_add_mlir_library(GPUAtomicIR
  Bytecode.cpp
  Dialect.cpp
  LLVMNames.cpp
  Ops.cpp
  Types.cpp
  Verifiers.cpp
  LINK GPUAtomicTarget)
