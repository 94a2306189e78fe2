gpuatomic_add_mlir_library(GPUAtomicAnalysis
  Accumulation.cpp
  Combining.cpp
  Fences.cpp
  LoopUpdates.cpp
  Memory.cpp
  Spaces.cpp
  Strategy.cpp
  TargetLookup.cpp
  Variation.cpp
  LINK GPUAtomicIR)
