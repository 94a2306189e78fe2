gpuatomic_add_library(GPUAtomicTarget
  Instructions.cpp
  Load.cpp
  Presets.cpp
  Target.cpp
  TargetJSON.cpp
  LINK GPUAtomicSupport)
