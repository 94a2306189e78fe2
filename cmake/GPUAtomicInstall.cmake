# Installs a tree that can be moved, and describes its archive.
#
# The folders are always bin and lib, since the programs find each other by
# them. The components Runtime and Compiler are also the contents of a wheel.

set(package_dir lib/cmake/GPUAtomic)

install(TARGETS GPUAtomicC EXPORT GPUAtomicCTargets
  LIBRARY DESTINATION lib COMPONENT Runtime NAMELINK_COMPONENT Development)
set_target_properties(GPUAtomicRunner PROPERTIES EXPORT_NAME Runner)
add_library(GPUAtomic::Runner ALIAS GPUAtomicRunner)
install(TARGETS GPUAtomicRunner EXPORT GPUAtomicCTargets LIBRARY DESTINATION lib COMPONENT Tools)
install(TARGETS ze-cpu-driver LIBRARY DESTINATION lib COMPONENT Runtime)

foreach(tool IN LISTS GPUATOMIC_TOOLS)
  set(component Tools)
  if(tool STREQUAL "atomic-compile")
    set(component Compiler)
  elseif(tool MATCHES "^atomic-(check|run)$")
    set(component Runtime)
  endif()
  set_target_properties(${tool} PROPERTIES
    INSTALL_RPATH "$ORIGIN/../lib/gpuatomic;$ORIGIN/../lib" INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${tool} EXPORT GPUAtomicCTargets
    RUNTIME DESTINATION bin COMPONENT ${component})
endforeach()

if(GPUATOMIC_BUILD_COMPILER)
  set_target_properties(GPUAtomicPlugin GPUAtomicLLVMPlugin GPUAtomicLLVM PROPERTIES
    INSTALL_RPATH "$ORIGIN/gpuatomic" INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS GPUAtomicPlugin GPUAtomicLLVMPlugin LIBRARY DESTINATION lib COMPONENT Tools)
  set_target_properties(GPUAtomicLLVM PROPERTIES EXPORT_NAME LLVM)
  add_library(GPUAtomic::LLVM ALIAS GPUAtomicLLVM)
  install(TARGETS GPUAtomicLLVM EXPORT GPUAtomicCTargets
    LIBRARY DESTINATION lib COMPONENT Tools NAMELINK_COMPONENT Development)
endif()

if(GPUATOMIC_BUILD_COMPILER)
  set(component Compiler)
  install(DIRECTORY "${PROJECT_BINARY_DIR}/include/gpuatomic"
    DESTINATION include COMPONENT Development
    FILES_MATCHING PATTERN "*.inc" PATTERN CMakeFiles EXCLUDE)
else()
  set(component Development)
endif()
install(FILES "${GPUATOMIC_SPIRV_TOOLS_COPY}"
  DESTINATION lib/gpuatomic COMPONENT ${component})

install(TARGETS ${GPUATOMIC_LIBRARIES} EXPORT GPUAtomicTargets
  ARCHIVE DESTINATION lib COMPONENT Development)
install(DIRECTORY include/ DESTINATION include COMPONENT Development
  FILES_MATCHING PATTERN "*.h" PATTERN "*.td")

foreach(set IN ITEMS GPUAtomicCTargets GPUAtomicTargets)
  install(EXPORT ${set} NAMESPACE GPUAtomic::
    DESTINATION ${package_dir} COMPONENT Development)
endforeach()

include(CMakePackageConfigHelpers)
configure_package_config_file(cmake/GPUAtomicConfig.cmake.in
  cmake/GPUAtomicConfig.cmake INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(cmake/GPUAtomicConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)
install(FILES
  "${PROJECT_BINARY_DIR}/cmake/GPUAtomicConfig.cmake"
  "${PROJECT_BINARY_DIR}/cmake/GPUAtomicConfigVersion.cmake"
  DESTINATION ${package_dir} COMPONENT Development)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME
    "gpuatomic-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
