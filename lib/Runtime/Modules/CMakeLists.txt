# Reads and cuts SPIR-V without SPIRV-Tools, for the runtime and the CPU driver.
gpuatomic_add_library(GPUAtomicModules
  EntryPoint.cpp
  SPIRVModule.cpp
  LINK GPUAtomicSupport)
target_include_directories(GPUAtomicModules SYSTEM PRIVATE "${SPIRV_HEADERS_INCLUDE_DIR}")
