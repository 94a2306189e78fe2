gpuatomic_add_mlir_library(GPUAtomicAnalysis
  Addresses.cpp
  Combining.cpp
  Fences.cpp
  Memory.cpp
  Spaces.cpp
  Strategy.cpp
  Summarize.cpp
  TargetLookup.cpp
  Uniformity.cpp
  Waits.cpp
  LINK GPUAtomicIR GPUAtomicPlanner)
