# Links the contents of a wheel so that they run wherever manylinux_2_28 does.
#
# The code is compiled as usual. Only the link sees the old libraries, so a call
# of anything newer fails there, unless release/OldSystems.cpp provides it.
# It needs Clang and lld, which takes from an archive wherever that stands.

set(sysroot "${GPUATOMIC_SYSROOT}/${CMAKE_SYSTEM_PROCESSOR}-conda-linux-gnu/sysroot")
if(NOT EXISTS "${sysroot}")
  message(FATAL_ERROR "GPUATOMIC_SYSROOT has no ${sysroot}; ./dev setup makes it")
endif()

# Two whole parts of the C++ runtime come from the compiler's static copy.
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libstdc++.a
  OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set(parts eh_ptr.o floating_to_chars.o)
add_custom_command(OUTPUT ${parts} COMMAND "${CMAKE_AR}" x "${runtime}" ${parts}
  DEPENDS "${runtime}")
add_library(OldSystems STATIC release/OldSystems.cpp ${parts})
find_library(ZSTD_STATIC_LIBRARY libzstd.a REQUIRED)
cmake_path(GET runtime PARENT_PATH gcc_dir)

foreach(target IN ITEMS
    atomic-check atomic-compile atomic-run GPUAtomicC GPUAtomicPython ze-cpu-driver)
  if(NOT TARGET ${target} OR (target STREQUAL "atomic-compile" AND NOT GPUATOMIC_STATIC_LLVM))
    continue()
  endif()
  # As options these come before every library, and add nothing to a run path.
  add_dependencies(${target} OldSystems)
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "$<TARGET_FILE:OldSystems>")
  target_link_options(${target} PRIVATE
    -fuse-ld=lld-${LLVM_VERSION_MAJOR} "--sysroot=${sysroot}" "--gcc-install-dir=${gcc_dir}"
    "-L${GPUATOMIC_SYSROOT}/lib" "$<TARGET_FILE:OldSystems>" "${ZSTD_STATIC_LIBRARY}"
    LINKER:--as-needed,--allow-shlib-undefined -pthread -ldl)
endforeach()
if(TARGET atomic-compile)
  # The constructor of std::ostringstream, for the SPIRV-Tools in a wheel.
  target_link_options(atomic-compile PRIVATE
    LINKER:--export-dynamic-symbol=_ZNSt7__cxx1119basic_ostringstreamIcSt11char_traitsIcESaIcEEC1Ev)
endif()
if(TARGET GPUAtomicPython)
  target_link_options(GPUAtomicPython PRIVATE LINKER:--exclude-libs,ALL)
endif()
