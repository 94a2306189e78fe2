add_subdirectory(Discovery)
add_subdirectory(Modules)

gpuatomic_add_library(GPUAtomicRuntime
  Arguments.cpp
  Compatibility.cpp
  Devices.cpp
  DriverDevice.cpp
  Plan.cpp
  LINK GPUAtomicBundle GPUAtomicDiscovery GPUAtomicModules)

add_subdirectory(CUDA)
add_subdirectory(LevelZero)
add_subdirectory(Vulkan)
