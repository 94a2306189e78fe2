gpuatomic_add_library(GPUAtomicBundle
  Bundle.cpp
  Expr.cpp
  Manifest.cpp
  Verify.cpp
  LINK GPUAtomicTarget)
