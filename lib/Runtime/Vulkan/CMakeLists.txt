find_path(GPUATOMIC_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h REQUIRED
  HINTS "${GPUATOMIC_TOOLCHAIN_DIR}/main/include"
  DOC "The folder of the Vulkan headers (conda-forge: libvulkan-headers)")

target_sources(GPUAtomicRuntime PRIVATE
  Api.cpp
  Context.cpp
  Description.cpp
  Loader.cpp
  Queue.cpp
  Shader.cpp
  Validation.cpp
  VulkanDriver.cpp)
target_include_directories(GPUAtomicRuntime SYSTEM PRIVATE
  "${GPUATOMIC_VULKAN_INCLUDE_DIR}" "${SPIRV_HEADERS_INCLUDE_DIR}")
