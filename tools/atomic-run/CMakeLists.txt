# The parsers are a library, for the unit tests and the fuzzers.
add_library(AtomicRunFormats STATIC
  ArgumentText.cpp
  Array.cpp
  Literals.cpp
  Npy.cpp)
gpuatomic_configure_target(AtomicRunFormats)
target_include_directories(AtomicRunFormats INTERFACE "${PROJECT_SOURCE_DIR}/tools")
target_link_libraries(AtomicRunFormats PUBLIC GPUAtomicTarget)

gpuatomic_add_tool(atomic-run
  atomic-run.cpp
  DeviceArguments.cpp
  Options.cpp
  Request.cpp
  LINK AtomicRunFormats GPUAtomicRuntime LLVMSupport)
target_compile_definitions(atomic-run PRIVATE
  GPUATOMIC_VERSION="${PROJECT_VERSION}")
# LLVMSupport names libraries that nothing here uses, and that a machine with
# only a GPU driver may lack.
target_link_options(atomic-run PRIVATE LINKER:--as-needed,--gc-sections)
