target_sources(GPUAtomicRuntime PRIVATE
  Api.cpp
  CUDADriver.cpp
  Context.cpp
  Memory.cpp
  PTXModule.cpp
  Timer.cpp)
