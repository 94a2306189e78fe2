# Finds LLVM, SPIRV-Tools, and MLIR if the compiler is built.

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
if(GPUATOMIC_BUILD_COMPILER)
  find_package(MLIR REQUIRED CONFIG HINTS "${LLVM_INSTALL_PREFIX}")
  list(APPEND CMAKE_MODULE_PATH "${LLVM_CMAKE_DIR}" "${MLIR_CMAKE_DIR}")
  include(TableGen)
  include(AddLLVM)
  include(AddMLIR)
endif()

if(GPUATOMIC_FETCH_LIBRARIES AND NOT EXISTS "${GPUATOMIC_TOOLCHAIN_DIR}/main")
  # If this fails it says why, and the system's libraries may still do.
  execute_process(COMMAND "${PROJECT_SOURCE_DIR}/dev" libraries)
endif()

find_library(SPIRV_TOOLS_LIBRARY SPIRV-Tools-shared REQUIRED
  HINTS "${GPUATOMIC_TOOLCHAIN_DIR}/main/lib")
find_path(SPIRV_TOOLS_INCLUDE_DIR spirv-tools/libspirv.h REQUIRED
  HINTS "${GPUATOMIC_TOOLCHAIN_DIR}/main/include")
find_path(SPIRV_HEADERS_INCLUDE_DIR spirv/unified1/spirv.hpp11 REQUIRED)

# The tools link a copy in a folder of its own. A run path into a conda
# environment would also swap the system's C++ runtime, zlib and libxml2.
set(GPUATOMIC_SPIRV_TOOLS_COPY
  "${PROJECT_BINARY_DIR}/lib/gpuatomic/libSPIRV-Tools-shared.so")
configure_file("${SPIRV_TOOLS_LIBRARY}" "${GPUATOMIC_SPIRV_TOOLS_COPY}" COPYONLY)
add_library(GPUAtomic::SPIRVTools SHARED IMPORTED GLOBAL)
set_target_properties(GPUAtomic::SPIRVTools PROPERTIES
  IMPORTED_LOCATION "${GPUATOMIC_SPIRV_TOOLS_COPY}")
