# Generates the headers that TableGen describes, and the reference pages.

include_directories(${MLIR_INCLUDE_DIRS} "${PROJECT_SOURCE_DIR}/include")
add_custom_target(GPUAtomicIncGen)
add_subdirectory(IR)
add_subdirectory(Transforms)
add_subdirectory(Conversion)
