gpuatomic_add_tool(atomic-cc atomic-cc.cpp Programs.cpp Translator.cpp
  LINK GPUAtomicLLVM GPUAtomicSupport LLVMSupport)
add_dependencies(atomic-cc GPUAtomicLLVMPlugin)

# icpx looks for its translator in this folder first.
set(folder "${PROJECT_BINARY_DIR}/lib/gpuatomic/icpx")
file(MAKE_DIRECTORY "${folder}")
file(CREATE_LINK ../../../bin/atomic-cc "${folder}/llvm-spirv" SYMBOLIC)
install(DIRECTORY "${folder}" DESTINATION lib/gpuatomic COMPONENT Tools)
