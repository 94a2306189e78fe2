gpuatomic_add_library(GPUAtomicSPIRV
  Binary.cpp
  CallGraph.cpp
  Cleanup.cpp
  EntryPoints.cpp
  Environment.cpp
  GenericCasts.cpp
  Module.cpp
  Placeholders.cpp
  Requirements.cpp
  Tools.cpp
  LINK GPUAtomicTarget GPUAtomic::SPIRVTools)
target_include_directories(GPUAtomicSPIRV SYSTEM PRIVATE
  "${SPIRV_TOOLS_INCLUDE_DIR}" "${SPIRV_HEADERS_INCLUDE_DIR}")
