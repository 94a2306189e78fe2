gpuatomic_add_tool(atomic-compile atomic-compile.cpp LINK GPUAtomicCompiler)
