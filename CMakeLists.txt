cmake_minimum_required(VERSION 3.25)
project(GPUAtomic VERSION 0.1.0 LANGUAGES C CXX)

option(GPUATOMIC_BUILD_COMPILER "Build the parts that need MLIR" ON)
option(GPUATOMIC_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(GPUATOMIC_WERROR "Treat warnings as errors" OFF)
set(GPUATOMIC_TOOLCHAIN_DIR "${PROJECT_SOURCE_DIR}/.toolchain" CACHE PATH
    "Where ./dev puts the conda-forge packages")

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(GPUAtomicDependencies)
include(AddGPUAtomic)

if(GPUATOMIC_BUILD_COMPILER)
  add_subdirectory(include/gpuatomic)
endif()
add_subdirectory(lib)
add_subdirectory(tools)
if(GPUATOMIC_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
