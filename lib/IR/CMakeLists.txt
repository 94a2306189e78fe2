gpuatomic_add_mlir_library(GPUAtomicIR
  Bytecode.cpp
  Dialect.cpp
  Exprs.cpp
  HostCode.cpp
  LLVMNames.cpp
  Ops.cpp
  PlanVerifier.cpp
  TargetAttr.cpp
  Types.cpp
  Verifiers.cpp
  LINK GPUAtomicBundle)
