find_path(GPUATOMIC_LEVEL_ZERO_INCLUDE_DIR level_zero/ze_api.h REQUIRED
  DOC "The folder of the Level Zero headers (Debian: libze-dev)")

target_sources(GPUAtomicRuntime PRIVATE
  Api.cpp
  Description.cpp
  LevelZeroDriver.cpp
  Kernels.cpp
  Loader.cpp
  Queue.cpp)
target_include_directories(GPUAtomicRuntime SYSTEM PRIVATE
  "${GPUATOMIC_LEVEL_ZERO_INCLUDE_DIR}" "${SPIRV_HEADERS_INCLUDE_DIR}")
