gpuatomic_add_unit_test(LaunchTests LaunchTest.cpp
  LINK GPUAtomicRuntime LLVMSupport)

# Once the test has loaded it under this soname, the runtime's dlopen finds it.
# It stays out of the build's lib folder, where a tool could.
add_library(FakeCUDA SHARED FakeCUDA.cpp)
gpuatomic_configure_target(FakeCUDA)
set_target_properties(FakeCUDA PROPERTIES
  OUTPUT_NAME cuda
  SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
gpuatomic_add_unit_test(CUDATests CUDATest.cpp
  LINK FakeCUDA GPUAtomicRuntime LLVMSupport)

# As in the real library, its functions' C types are not the runtime's own.
if(GPUATOMIC_SANITIZE)
  target_compile_options(FakeCUDA PRIVATE -fno-sanitize=function)
endif()
