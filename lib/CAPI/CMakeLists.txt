add_library(GPUAtomicC SHARED
  Arguments.cpp Bundle.cpp Plan.cpp Runtime.cpp Support.cpp)
gpuatomic_configure_target(GPUAtomicC)
target_compile_definitions(GPUAtomicC PRIVATE
  GPUATOMIC_VERSION="${PROJECT_VERSION}")
target_link_libraries(GPUAtomicC PRIVATE
  GPUAtomicRuntime GPUAtomicSupport LLVMSupport)
# The drivers' threads and exit handlers call back into the library, so it must
# stay loaded.
target_link_options(GPUAtomicC PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
  LINKER:--gc-sections LINKER:-z,nodelete
  # A sanitizer's own functions come from the program.
  $<$<NOT:$<BOOL:${GPUATOMIC_SANITIZE}>>:LINKER:-z,defs>)
set_target_properties(GPUAtomicC PROPERTIES
  SOVERSION ${PROJECT_VERSION_MAJOR}
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")

if(TARGET GPUAtomicCompiler)
  gpuatomic_add_mlir_library(GPUAtomicMLIRC MLIR.cpp LINK GPUAtomicCompiler)

  add_library(GPUAtomicLLVM SHARED LLVM.cpp)
  gpuatomic_configure_target(GPUAtomicLLVM)
  gpuatomic_link_compiler(GPUAtomicLLVM)
  target_link_options(GPUAtomicLLVM PRIVATE
    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map" LINKER:-z,nodelete)
  set_target_properties(GPUAtomicLLVM PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR})
endif()
