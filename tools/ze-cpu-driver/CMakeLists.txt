find_path(GPUATOMIC_OPENCL_INCLUDE_DIR CL/cl_icd.h REQUIRED
  HINTS "${GPUATOMIC_TOOLCHAIN_DIR}/main/include"
  DOC "The folder of the OpenCL headers (conda-forge: opencl-headers)")

add_library(ze-cpu-driver MODULE
  Commands.cpp
  Device.cpp
  EmptyTables.cpp
  Memory.cpp
  Module.cpp
  OpenCL.cpp
  Report.cpp
  Settings.cpp
  Tables.cpp)
gpuatomic_configure_target(ze-cpu-driver)
set_target_properties(ze-cpu-driver PROPERTIES
  OUTPUT_NAME ze_gpuatomic_cpu
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_include_directories(ze-cpu-driver SYSTEM PRIVATE
  "${GPUATOMIC_LEVEL_ZERO_INCLUDE_DIR}" "${GPUATOMIC_OPENCL_INCLUDE_DIR}"
  "${SPIRV_HEADERS_INCLUDE_DIR}")
target_compile_definitions(ze-cpu-driver PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_link_libraries(ze-cpu-driver PRIVATE GPUAtomicDiscovery GPUAtomicModules LLVMSupport)
# The loader exports the same names as the driver, whose tables must hold its
# own functions: hence -Bsymbolic. The runtime's threads outlive the loader.
target_link_options(ze-cpu-driver PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
  LINKER:-Bsymbolic LINKER:-z,nodelete LINKER:--gc-sections LINKER:--as-needed)
