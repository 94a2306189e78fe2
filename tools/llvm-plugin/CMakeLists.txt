add_library(GPUAtomicLLVMPlugin MODULE Plugin.cpp)
gpuatomic_configure_target(GPUAtomicLLVMPlugin)
set_target_properties(GPUAtomicLLVMPlugin PROPERTIES PREFIX "")
target_compile_definitions(GPUAtomicLLVMPlugin PRIVATE
  "GPUATOMIC_VERSION=\"${PROJECT_VERSION}\"")
target_link_libraries(GPUAtomicLLVMPlugin PRIVATE GPUAtomicCompiler)
