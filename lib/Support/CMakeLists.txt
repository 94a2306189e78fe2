gpuatomic_add_library(GPUAtomicSupport
  Input.cpp
  JSONReader.cpp
  Text.cpp)
