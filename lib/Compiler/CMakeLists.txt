gpuatomic_add_mlir_library(GPUAtomicCompiler
  CompileMLIR.cpp
  Compiler.cpp
  ExportSPIR.cpp
  LLVM/Atomics.cpp
  LLVM/CompileLLVM.cpp
  LLVM/Externals.cpp
  LLVM/Input.cpp
  LLVM/Kernels.cpp
  LLVM/NarrowFloats.cpp
  LLVM/SPIRV.cpp
  LLVM/Signatures.cpp
  LLVM/Stubs.cpp
  LLVM/Words.cpp
  LLVM/Workarounds.cpp
  Libdevice.cpp
  MLIRInput.cpp
  NVPTX.cpp
  Output.cpp
  Pipelines.cpp
  Recovery.cpp
  Registration.cpp
  Session.cpp
  Signatures.cpp
  LINK GPUAtomicConversion GPUAtomicSPIRV GPUAtomicSupport)

# These two archives are not part of libMLIR. They are named by their files,
# since their targets would bring in a static copy of all that is.
foreach(part Dialects Extensions)
  get_target_property(archive MLIRRegisterAll${part} LOCATION)
  target_link_libraries(GPUAtomicCompiler PRIVATE "${archive}")
endforeach()

set_source_files_properties(Libdevice.cpp NVPTX.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
set_source_files_properties(Libdevice.cpp PROPERTIES
  COMPILE_DEFINITIONS "GPUATOMIC_CUDA_TOOLKIT=\"${GPUATOMIC_TOOLCHAIN_DIR}/main\"")
