# A library of its own, since the CPU driver needs it too.
gpuatomic_add_library(GPUAtomicDiscovery
  Image.cpp
  OlderLibstdcxx.cpp
  Search.cpp
  SecondLLVM.cpp
  SharedLibrary.cpp
  LINK GPUAtomicSupport ${CMAKE_DL_LIBS})

# A program that links the runtime statically may lie anywhere, so it also needs
# to know where the CPU driver is built and installed.
string(JOIN ":" folders
  "${GPUATOMIC_TOOLCHAIN_DIR}/main/lib"
  "${GPUATOMIC_TOOLCHAIN_DIR}/pocl/lib"
  "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}"
  "${CMAKE_INSTALL_PREFIX}/lib")
# A wheel is built in temporary folders, which anyone could later create.
if(SKBUILD)
  set(folders "")
endif()
set_source_files_properties(Search.cpp PROPERTIES
  COMPILE_DEFINITIONS "GPUATOMIC_CONFIGURED_FOLDERS=\"${folders}\"")
