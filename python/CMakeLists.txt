# Builds gpuatomic._core, and lays out an importable package in the build folder.

find_package(Python 3.11 REQUIRED
  COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(GPUAtomicPython STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS
  NB_DOMAIN gpuatomic src/Argument.cpp src/Module.cpp src/Process.cpp)
target_include_directories(GPUAtomicPython PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_compile_options(GPUAtomicPython PRIVATE
  -Wall -Wextra $<$<BOOL:${GPUATOMIC_WERROR}>:-Werror>)
target_link_libraries(GPUAtomicPython PRIVATE GPUAtomicC)
# A RUNPATH would hide the interpreter's RPATH. A conda Python would then get the
# system's older C++ runtime, with which its PyTorch cannot be imported.
target_link_options(GPUAtomicPython PRIVATE LINKER:--disable-new-dtags)
set_target_properties(GPUAtomicPython PROPERTIES
  OUTPUT_NAME _core
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/gpuatomic"
  INSTALL_RPATH "$ORIGIN/lib")

file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/gpuatomic")
file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
  gpuatomic/*.py gpuatomic/*.pyi gpuatomic/py.typed)
foreach(source IN LISTS sources)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/${source}"
    "${CMAKE_CURRENT_BINARY_DIR}/${source}" SYMBOLIC)
endforeach()

if(SKBUILD)
  set(GPUATOMIC_COMPILER_FROM "" CACHE PATH
    "A build folder whose compiler goes into a wheel that builds none")
  add_custom_target(GPUAtomicWheel)
  add_dependencies(GPUAtomicWheel GPUAtomicPython atomic-check atomic-run)
  if(GPUATOMIC_BUILD_COMPILER)
    add_dependencies(GPUAtomicWheel atomic-compile)
  elseif(GPUATOMIC_COMPILER_FROM)
    # The compiler does not depend on Python, so one build serves every wheel.
    install(CODE "include(\"${GPUATOMIC_COMPILER_FROM}/cmake_install.cmake\")"
      COMPONENT Compiler)
  endif()
  install(TARGETS GPUAtomicPython LIBRARY DESTINATION . COMPONENT Python)

  # PyPI has no Level Zero loader, so the wheel brings the one at hand.
  find_file(LEVEL_ZERO_LOADER libze_loader.so.1
    PATHS "${GPUATOMIC_TOOLCHAIN_DIR}/main/lib" NO_DEFAULT_PATH)
  if(LEVEL_ZERO_LOADER)
    file(REAL_PATH "${LEVEL_ZERO_LOADER}" loader)
    install(FILES "${loader}" RENAME libze_loader.so.1
      DESTINATION lib COMPONENT Python)
  endif()
endif()
