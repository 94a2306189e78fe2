get_target_property(all_passes MLIRRegisterAllPasses LOCATION)
gpuatomic_add_tool(atomic-opt atomic-opt.cpp
  LINK "${all_passes}" GPUAtomicCompiler)

add_library(GPUAtomicPlugin MODULE Plugin.cpp)
gpuatomic_configure_target(GPUAtomicPlugin)
set_target_properties(GPUAtomicPlugin PROPERTIES PREFIX "")
target_compile_definitions(GPUAtomicPlugin PRIVATE
  "GPUATOMIC_VERSION=\"${PROJECT_VERSION}\"")
target_link_libraries(GPUAtomicPlugin PRIVATE GPUAtomicCompiler)
