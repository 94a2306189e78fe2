gpuatomic_add_mlir_library(GPUAtomicCompiler
  CompileMLIR.cpp
  Compiler.cpp
  ControlFlow.cpp
  EmbedBundles.cpp
  ExportSPIR.cpp
  LLVM/ApplyPlan.cpp
  LLVM/Atomics.cpp
  LLVM/Batches.cpp
  LLVM/CompileLLVM.cpp
  LLVM/Driver.cpp
  LLVM/ExactSum/Candidates.cpp
  LLVM/ExactSum/ExactSum.cpp
  LLVM/ExactSum/Offsets.cpp
  LLVM/ExactSum/Rounding.cpp
  LLVM/Externals.cpp
  LLVM/IR/Addresses.cpp
  LLVM/IR/Body.cpp
  LLVM/IR/BuiltIns.cpp
  LLVM/IR/Calls.cpp
  LLVM/IR/Divergence.cpp
  LLVM/IR/Flatten.cpp
  LLVM/IR/Origins.cpp
  LLVM/IR/Parameters.cpp
  LLVM/IR/Reconvergence.cpp
  LLVM/IR/Site.cpp
  LLVM/IR/Splice.cpp
  LLVM/IR/Summarize.cpp
  LLVM/IR/Uniformity.cpp
  LLVM/IR/Unrolling.cpp
  LLVM/IR/Words.cpp
  LLVM/IR/Workarounds.cpp
  LLVM/InProcess.cpp
  LLVM/Input.cpp
  LLVM/Invocation.cpp
  LLVM/Kernels.cpp
  LLVM/NarrowFloats.cpp
  LLVM/Normalize/CUDAAtomics.cpp
  LLVM/Normalize/InlinePTX.cpp
  LLVM/Normalize/LibraryCalls.cpp
  LLVM/Normalize/Normalize.cpp
  LLVM/Normalize/PTXRegisters.cpp
  LLVM/Normalize/PTXSyntax.cpp
  LLVM/Normalize/RetryLoops.cpp
  LLVM/Normalize/UpdateFunction.cpp
  LLVM/Raise.cpp
  LLVM/RaisedFunction.cpp
  LLVM/SPIRV.cpp
  LLVM/Signatures.cpp
  LLVM/SiteIndex.cpp
  LLVM/Stubs.cpp
  LLVM/Versions/Attributes.cpp
  LLVM/Versions/Detect.cpp
  LLVM/Versions/Intrinsics.cpp
  LLVM/Versions/Print.cpp
  Libdevice.cpp
  MLIRInput.cpp
  MergeKernels.cpp
  NVPTX.cpp
  Output.cpp
  Pipelines.cpp
  Program.cpp
  Recovery.cpp
  RegisterPasses.cpp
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
