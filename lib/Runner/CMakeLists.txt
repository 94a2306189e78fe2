add_library(GPUAtomicRunner SHARED Launch.cpp Memory.cpp Runner.cpp)
gpuatomic_configure_target(GPUAtomicRunner)
target_link_libraries(GPUAtomicRunner PRIVATE
  GPUAtomicRuntime GPUAtomicSupport LLVMSupport)
# As for the C library: the drivers call back into it until the process ends.
target_link_options(GPUAtomicRunner PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
  LINKER:--gc-sections LINKER:-z,nodelete)
