gpuatomic_add_library(GPUAtomicSupport
  CompileFlags.cpp
  Guard.cpp
  Input.cpp
  JSONReader.cpp
  Output.cpp
  Subprocess.cpp
  Text.cpp)
