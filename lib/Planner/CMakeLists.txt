gpuatomic_add_library(GPUAtomicPlanner
  Batches.cpp
  Costs.cpp
  Describe.cpp
  FenceReach.cpp
  InPlace.cpp
  Legality.cpp
  Origin.cpp
  Progression.cpp
  Summary.cpp
  Variants.cpp
  LINK GPUAtomicBundle)
