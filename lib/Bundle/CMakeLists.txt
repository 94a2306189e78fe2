gpuatomic_add_library(GPUAtomicBundle
  Expr.cpp
  LINK GPUAtomicTarget)
