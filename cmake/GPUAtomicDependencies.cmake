# Finds LLVM, and MLIR if the compiler is built.

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
if(GPUATOMIC_BUILD_COMPILER)
  find_package(MLIR REQUIRED CONFIG HINTS "${LLVM_INSTALL_PREFIX}")
  list(APPEND CMAKE_MODULE_PATH "${LLVM_CMAKE_DIR}" "${MLIR_CMAKE_DIR}")
  include(TableGen)
  include(AddLLVM)
  include(AddMLIR)
endif()
