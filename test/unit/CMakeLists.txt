find_package(GTest REQUIRED CONFIG)

# gpuatomic_add_unit_test(NAME SOURCE... LINK LIBRARY...)
#
# A GoogleTest program in test/unit of the build folder, which CTest runs.
function(gpuatomic_add_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "LINK")
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  gpuatomic_configure_target(${name})
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test/unit")
  target_compile_definitions(${name} PRIVATE
    GPUATOMIC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name} PRIVATE ${ARG_LINK} GTest::gmock_main)
  add_test(NAME ${name} COMMAND ${name})
endfunction()

gpuatomic_add_unit_test(SPIRVTests
  SPIRV/Assembly.cpp SPIRV/FinalizeTest.cpp SPIRV/ValidateTest.cpp
  LINK GPUAtomicSPIRV LLVMSupport)
target_include_directories(SPIRVTests SYSTEM PRIVATE "${SPIRV_TOOLS_INCLUDE_DIR}")

add_subdirectory(Drivers)

gpuatomic_add_unit_test(CheckTests
  Check/JudgeTest.cpp Check/ReferenceTest.cpp Check/SweepTest.cpp Check/TrialTest.cpp
  LINK GPUAtomicCheck LLVMSupport)

gpuatomic_add_unit_test(FormatTests
  Bundle/BundleTest.cpp Support/SupportTest.cpp Target/TargetTest.cpp
  LINK GPUAtomicBundle LLVMSupport)

add_subdirectory(Runtime)
gpuatomic_add_unit_test(CAPITests CAPI/InterfaceTest.cpp LINK GPUAtomicC)
if(TARGET GPUAtomicMLIRC)
  gpuatomic_add_unit_test(MLIRCAPITests CAPI/MLIRTest.cpp LINK GPUAtomicMLIRC)
  # The target MLIRCAPIIR would bring a second, static copy of MLIR.
  target_link_libraries(MLIRCAPITests PRIVATE "$<TARGET_FILE:MLIRCAPIIR>" MLIR)
endif()
