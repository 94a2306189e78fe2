gpuatomic_add_unit_test(DriverTests DriverTest.cpp EntryPointTest.cpp
  LINK GPUAtomicRuntime GPUAtomic::SPIRVTools LLVMSupport)
target_include_directories(DriverTests SYSTEM PRIVATE
  "${SPIRV_HEADERS_INCLUDE_DIR}" "${SPIRV_TOOLS_INCLUDE_DIR}")
add_dependencies(DriverTests ze-cpu-driver)

# The CPU driver reads its settings once, so each gets a process of its own.
add_test(NAME DriverTests.PoCL COMMAND DriverTests --gtest_filter=*LevelZero)
add_test(NAME DriverTests.IrisXe COMMAND DriverTests --gtest_filter=*LevelZero)
set_property(TEST DriverTests.PoCL PROPERTY ENVIRONMENT GPUATOMIC_CPU_RUNTIME=pocl)
set_property(TEST DriverTests.IrisXe PROPERTY ENVIRONMENT GPUATOMIC_CPU_PROFILE=iris-xe)
# The layer's check of lifetimes knows neither threads nor a failed build's log.
add_test(NAME DriverTests.Lifetimes
  COMMAND DriverTests --gtest_filter=*LevelZero-*Threads*:*Refuses*)
set_property(TEST DriverTests.Lifetimes PROPERTY ENVIRONMENT ZE_ENABLE_HANDLE_LIFETIME=1)
set(runs DriverTests DriverTests.Lifetimes DriverTests.PoCL DriverTests.IrisXe)
set_property(TEST ${runs} APPEND PROPERTY
  ENVIRONMENT GPUATOMIC_VALIDATE=1 GPUATOMIC_CPU_LEAKS=1)
set_property(TEST ${runs} PROPERTY FAIL_REGULAR_EXPRESSION ": -?[1-9][0-9]* objects leaked")
set_property(TEST DriverTests DriverTests.Lifetimes DriverTests.IrisXe APPEND PROPERTY
  ENVIRONMENT "LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp")

# Drivers for test/tools/test_drivers.py.
add_library(FakeIntelGPU MODULE
  FakeIntelGPU.cpp "${PROJECT_SOURCE_DIR}/tools/ze-cpu-driver/EmptyTables.cpp")
add_library(FaultyVulkan MODULE FaultyVulkan.cpp)
target_link_libraries(FaultyVulkan PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(FakeIntelGPU PROPERTIES OUTPUT_NAME ze_intel_gpu SUFFIX .so.1)
target_link_options(FakeIntelGPU PRIVATE LINKER:-soname,libze_intel_gpu.so.1)
foreach(driver FakeIntelGPU FaultyVulkan)
  gpuatomic_configure_target(${driver})
  target_include_directories(${driver} SYSTEM PRIVATE
    "${GPUATOMIC_LEVEL_ZERO_INCLUDE_DIR}" "${GPUATOMIC_VULKAN_INCLUDE_DIR}")
  set_target_properties(${driver} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test/drivers")
endforeach()
