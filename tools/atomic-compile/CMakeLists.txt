gpuatomic_add_tool(atomic-compile atomic-compile.cpp)
gpuatomic_link_compiler(atomic-compile)
