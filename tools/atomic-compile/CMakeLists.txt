if(NOT GPUATOMIC_STATIC_LLVM)
  gpuatomic_add_tool(atomic-compile atomic-compile.cpp LINK GPUAtomicCompiler)
  return()
endif()

# Every archive is named by its file, since the targets of the project's and of
# MLIR's would bring in the shared libraries. The linker takes what it needs.
set(own Compiler Conversion Transforms Analysis Planner IR SPIRV Bundle Target Support)
list(TRANSFORM own PREPEND GPUAtomic)
list(TRANSFORM own REPLACE "(.+)" "$<TARGET_FILE:\\1>" OUTPUT_VARIABLE archives)
file(GLOB upstream "${LLVM_LIBRARY_DIR}/libMLIR*.a" "${LLVM_LIBRARY_DIR}/libLLVM*.a")
find_package(ZLIB REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)

gpuatomic_add_tool(atomic-compile atomic-compile.cpp
  LINK -Wl,--start-group ${archives} ${upstream} -Wl,--end-group
       GPUAtomic::SPIRVTools ZLIB::ZLIB "${ZSTD_LIBRARY}")
add_dependencies(atomic-compile ${own})
target_link_options(atomic-compile PRIVATE LINKER:--gc-sections)
