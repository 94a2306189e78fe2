gpuatomic_add_library(GPUAtomicPlanner
  Batches.cpp
  Costs.cpp
  Describe.cpp
  FenceReach.cpp
  InPlace.cpp
  Legality.cpp
  Origin.cpp
  StrideEstimate.cpp
  Summary.cpp
  Trace.cpp
  Variants.cpp
  Workarounds.cpp
  LINK GPUAtomicBundle)
set_source_files_properties(Trace.cpp PROPERTIES COMPILE_OPTIONS -UNDEBUG)
