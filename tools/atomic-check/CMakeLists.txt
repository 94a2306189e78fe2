gpuatomic_add_tool(atomic-check atomic-check.cpp
  LINK GPUAtomicCheck LLVMSupport)
