//===- Device.cpp - Starting the CPU driver, and its queries --------------===//

#include "Objects.h"

#include <cinttypes>
#include <cstdio>

using namespace llvm;
using namespace gpuatomic::cpu;

static Error start(Driver &driver) {
  if (Error error = driver.settings.readEnvironment())
    return error;
  if (Error error = OpenCL::open(driver.settings.runtime).moveInto(driver.cl))
    return error;
  driver.report = Report(driver.cl, driver.settings);
  return Error::success();
}

static void reportLeaks() {
  std::fprintf(stderr, "ze-cpu-driver: %" PRId64 " objects leaked\n",
               Driver::get().liveObjects.load());
}

Driver &Driver::get() {
  // Never destroyed: the runtime may have shut down by then.
  static Driver *const driver = [] {
    auto *driver = new Driver;
    driver->failure = toString(start(*driver));
    if (driver->settings.reportsLeaks)
      std::atexit(reportLeaks);
    return driver;
  }();
  return *driver;
}

ze_result_t gpuatomic::cpu::toResult(cl_int status) {
  switch (status) {
  case CL_SUCCESS:
    return ZE_RESULT_SUCCESS;
  case CL_OUT_OF_HOST_MEMORY:
    return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
  case CL_OUT_OF_RESOURCES:
  case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
  case CL_INVALID_KERNEL_NAME:
    return ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
  case CL_INVALID_ARG_SIZE:
    return ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE;
  case CL_INVALID_WORK_GROUP_SIZE:
  case CL_INVALID_WORK_ITEM_SIZE:
    return ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION;
  case CL_INVALID_GLOBAL_WORK_SIZE:
    return ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION;
  default:
    return ZE_RESULT_ERROR_UNKNOWN;
  }
}

/// Fills in a structure, but for the caller's type and chain.
template <typename T>
static ze_result_t answer(T *out, T value) {
  value.stype = out->stype;
  value.pNext = out->pNext;
  *out = value;
  return ZE_RESULT_SUCCESS;
}

/// Answers the count of a list query. Returns how many items to write.
static uint32_t answerCount(uint32_t *count, const void *out, uint32_t total) {
  bool wantsItems = *count != 0 && out;
  *count = wantsItems ? std::min(*count, total) : total;
  return wantsItems ? *count : 0;
}

/// Starts the driver, and returns why it cannot run, or null. The API has only
/// a status code for this.
extern "C" const char *gpuatomicCPUDriverGetFailure() {
  const std::string &failure = Driver::get().failure;
  return failure.empty() ? nullptr : failure.c_str();
}

ze_result_t zeInit(ze_init_flags_t flags) {
  const Driver &driver = Driver::get();
  bool isWanted = flags == 0 ||
                  ((flags & ZE_INIT_FLAG_GPU_ONLY) && driver.settings.isIrisXe);
  return isWanted && driver.failure.empty() ? ZE_RESULT_SUCCESS
                                            : ZE_RESULT_ERROR_UNINITIALIZED;
}

ze_result_t zeDriverGet(uint32_t *pCount, ze_driver_handle_t *phDrivers) {
  if (answerCount(pCount, phDrivers, Driver::get().failure.empty() ? 1 : 0))
    *phDrivers = reinterpret_cast<ze_driver_handle_t>(&Driver::get());
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDriverGetApiVersion(ze_driver_handle_t,
                                  ze_api_version_t *version) {
  *version = ZE_API_VERSION_1_2;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDriverGetProperties(ze_driver_handle_t,
                                  ze_driver_properties_t *pDriverProperties) {
  ze_driver_properties_t properties = {};
  copy(StringRef("gpuatomic cpu"), properties.uuid.id);
  properties.driverVersion = 1;
  return answer(pDriverProperties, properties);
}

ze_result_t zeDriverGetExtensionProperties(
    ze_driver_handle_t, uint32_t *pCount,
    ze_driver_extension_properties_t *pExtensionProperties) {
  const auto &extensions = Driver::get().report.extensions;
  std::copy_n(extensions.begin(),
              answerCount(pCount, pExtensionProperties, extensions.size()),
              pExtensionProperties);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGet(ze_driver_handle_t, uint32_t *pCount,
                        ze_device_handle_t *phDevices) {
  if (answerCount(pCount, phDevices, 1))
    *phDevices = reinterpret_cast<ze_device_handle_t>(&Driver::get().report);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetProperties(ze_device_handle_t,
                                  ze_device_properties_t *pDeviceProperties) {
  ze_device_properties_t properties = Driver::get().report.device;
  if (pDeviceProperties->stype != ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2)
    properties.timerResolution = 1'000'000'000 / properties.timerResolution;
  return answer(pDeviceProperties, properties);
}

ze_result_t zeDeviceGetComputeProperties(
    ze_device_handle_t, ze_device_compute_properties_t *pComputeProperties) {
  return answer(pComputeProperties, Driver::get().report.compute);
}

ze_result_t
zeDeviceGetModuleProperties(ze_device_handle_t,
                            ze_device_module_properties_t *pModuleProperties) {
  const Report &report = Driver::get().report;
  for (void *next = pModuleProperties->pNext; next;
       next = static_cast<ze_base_properties_t *>(next)->pNext)
    if (static_cast<ze_base_properties_t *>(next)->stype ==
        ZE_STRUCTURE_TYPE_FLOAT_ATOMIC_EXT_PROPERTIES)
      answer(static_cast<ze_float_atomic_ext_properties_t *>(next),
             report.floatAtomics);
  return answer(pModuleProperties, report.module);
}

ze_result_t
zeDeviceGetMemoryProperties(ze_device_handle_t, uint32_t *pCount,
                            ze_device_memory_properties_t *pMemProperties) {
  if (answerCount(pCount, pMemProperties, 1))
    answer(pMemProperties, Driver::get().report.memory);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetMemoryAccessProperties(
    ze_device_handle_t,
    ze_device_memory_access_properties_t *pMemAccessProperties) {
  return answer(pMemAccessProperties, Driver::get().report.access);
}

ze_result_t zeDeviceGetCommandQueueGroupProperties(
    ze_device_handle_t, uint32_t *pCount,
    ze_command_queue_group_properties_t *pCommandQueueGroupProperties) {
  ze_command_queue_group_properties_t group = {};
  group.flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE |
                ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
  group.maxMemoryFillPatternSize = 128;
  group.numQueues = 1;
  if (answerCount(pCount, pCommandQueueGroupProperties, 1))
    answer(pCommandQueueGroupProperties, group);
  return ZE_RESULT_SUCCESS;
}
