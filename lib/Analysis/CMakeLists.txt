gpuatomic_add_mlir_library(GPUAtomicAnalysis
  Accumulation.cpp
  Spaces.cpp
  Strategy.cpp
  TargetLookup.cpp
  Variation.cpp
  LINK GPUAtomicIR)
