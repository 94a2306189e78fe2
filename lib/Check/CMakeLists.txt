gpuatomic_add_library(GPUAtomicCheck
  Case.cpp
  Image.cpp
  Judge.cpp
  LLVMSyntax.cpp
  MLIRSyntax.cpp
  Prepare.cpp
  Reference.cpp
  Report.cpp
  Run.cpp
  Source.cpp
  Suite.cpp
  Sweep.cpp
  Trial.cpp
  Values.cpp
  Workers.cpp
  LINK GPUAtomicRuntime GPUAtomicSupport)
