# The functions that declare the project's libraries and tools.

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

# Gives a target the project's headers and warnings.
function(gpuatomic_configure_target name)
  target_include_directories(${name} PUBLIC
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
    "$<INSTALL_INTERFACE:include>")
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/lib")
  target_include_directories(${name} SYSTEM PUBLIC
    "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>"
    "$<BUILD_INTERFACE:${LLVM_INCLUDE_DIRS}>")
  target_compile_options(${name} PRIVATE
    -Wall -Wextra -Wshadow -Wno-unused-parameter -fno-exceptions
    $<$<BOOL:${GPUATOMIC_WERROR}>:-Werror>)
  # LLVMSupport names Z3 and zstd, which a machine that only runs bundles lacks.
  target_link_options(${name} PRIVATE LINKER:--as-needed)
  if(GPUATOMIC_SANITIZE)
    # LLVM's own libraries have no type information for the vptr check.
    set(flags -fsanitize=address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all)
    target_compile_options(${name} PRIVATE ${flags} -g1 -fno-omit-frame-pointer)
    target_link_options(${name} PUBLIC ${flags})
  endif()
endfunction()

# gpuatomic_add_library(NAME SOURCE... [LINK LIBRARY...])
#
# A static library. It names no LLVM library: a tool without MLIR links
# LLVMSupport statically, and one with MLIR must get the only copy from libLLVM.
function(gpuatomic_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "LINK")
  add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  gpuatomic_configure_target(${name})
  target_link_libraries(${name} PUBLIC ${ARG_LINK})
  # GNU ld needs LLVMSupport after this library, in a program that asks for it.
  target_link_libraries(${name} INTERFACE
    "$<$<IN_LIST:LLVMSupport,$<TARGET_PROPERTY:LINK_LIBRARIES>>:LLVMSupport>")
  set_property(GLOBAL APPEND PROPERTY GPUATOMIC_LIBRARIES ${name})
endfunction()

# A library that uses MLIR and the generated headers.
function(gpuatomic_add_mlir_library name)
  gpuatomic_add_library(${name} ${ARGN})
  add_dependencies(${name} GPUAtomicIncGen)
  target_include_directories(${name} SYSTEM PUBLIC
    "$<BUILD_INTERFACE:${MLIR_INCLUDE_DIRS}>")
  target_link_libraries(${name} PUBLIC MLIR LLVM)
  if(name STREQUAL "GPUAtomicIR")
    target_precompile_headers(${name} PRIVATE
      "${PROJECT_SOURCE_DIR}/lib/MLIRHeaders.h")
  else()
    target_precompile_headers(${name} REUSE_FROM GPUAtomicIR)
  endif()
endfunction()

# gpuatomic_add_tool(NAME SOURCE... LINK LIBRARY...)
function(gpuatomic_add_tool name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "LINK")
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  gpuatomic_configure_target(${name})
  target_link_libraries(${name} PRIVATE ${ARG_LINK})
  set_property(GLOBAL APPEND PROPERTY GPUATOMIC_TOOLS ${name})
endfunction()

# Links the compiler into a program or a shared library, with a copy of LLVM and
# MLIR of its own if GPUATOMIC_STATIC_LLVM is set.
function(gpuatomic_link_compiler name)
  if(NOT GPUATOMIC_STATIC_LLVM)
    target_link_libraries(${name} PRIVATE GPUAtomicCompiler)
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
  target_link_libraries(${name} PRIVATE
    -Wl,--start-group ${archives} ${upstream} -Wl,--end-group
    GPUAtomic::SPIRVTools ZLIB::ZLIB "${ZSTD_LIBRARY}")
  add_dependencies(${name} ${own})
  target_link_options(${name} PRIVATE LINKER:--gc-sections)
endfunction()
