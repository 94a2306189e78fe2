gpuatomic_add_library(GPUAtomicTarget
  Backend.cpp
  Backends/CUDA.cpp
  Backends/LevelZero.cpp
  Backends/Vulkan.cpp
  Instructions.cpp
  Load.cpp
  Presets.cpp
  Target.cpp
  TargetJSON.cpp
  LINK GPUAtomicSupport)
