# Names each library and tool as other projects see it, whether they add this
# folder or find the installed package: GPUAtomicIR is GPUAtomic::IR.

get_property(GPUATOMIC_LIBRARIES GLOBAL PROPERTY GPUATOMIC_LIBRARIES)
# A library with another prefix is private to a tool.
list(FILTER GPUATOMIC_LIBRARIES INCLUDE REGEX "^GPUAtomic")
get_property(GPUATOMIC_TOOLS GLOBAL PROPERTY GPUATOMIC_TOOLS)

foreach(target IN LISTS GPUATOMIC_LIBRARIES ITEMS GPUAtomicC)
  string(REGEX REPLACE "^GPUAtomic" "" name ${target})
  add_library(GPUAtomic::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
endforeach()
foreach(target IN LISTS GPUATOMIC_LIBRARIES)
  target_compile_features(${target} INTERFACE cxx_std_17)
endforeach()
foreach(target IN LISTS GPUATOMIC_TOOLS)
  add_executable(GPUAtomic::${target} ALIAS ${target})
endforeach()

# The runtime opens the CPU driver without linking it.
add_dependencies(GPUAtomicC ze-cpu-driver)
