find_package(GTest REQUIRED CONFIG)

option(GPUATOMIC_BUILD_FUZZERS
       "Build the libFuzzer programs; docs/tools.md gives the flags" OFF)

add_library(ParserProperties STATIC Properties.cpp)
gpuatomic_configure_target(ParserProperties)
target_link_libraries(ParserProperties PUBLIC AtomicRunFormats GPUAtomicRuntime)

gpuatomic_add_unit_test(PropertyTests PropertyTest.cpp
  LINK ParserProperties LLVMSupport)

if(GPUATOMIC_BUILD_FUZZERS)
  foreach(property argument bundle npy target)
    add_executable(fuzz-${property} Fuzzer.cpp)
    gpuatomic_configure_target(fuzz-${property})
    target_compile_definitions(fuzz-${property} PRIVATE
      GPUATOMIC_PROPERTY="${property}")
    target_link_libraries(fuzz-${property} PRIVATE ParserProperties LLVMSupport)
    target_link_options(fuzz-${property} PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()
