gpuatomic_add_mlir_library(GPUAtomicConversion
  GPUAtomicToNVVM/GPUAtomicToNVVM.cpp
  GPUAtomicToSPIRV/AtomicPatterns.cpp
  GPUAtomicToSPIRV/GPUAtomicToSPIRV.cpp
  GPUAtomicToSPIRV/KernelPatterns.cpp
  GPUAtomicToSPIRV/ShaderVariables.cpp
  GPUAtomicToSPIRV/Speller.cpp
  MemRefToGPUAtomic/MemRefToGPUAtomic.cpp
  MemRefToPointers/Descriptor.cpp
  MemRefToPointers/KernelABI.cpp
  MemRefToPointers/MemRefToPointers.cpp
  MemRefToPointers/Patterns.cpp
  MemRefToPointers/Storage.cpp
  LINK GPUAtomicTransforms)
