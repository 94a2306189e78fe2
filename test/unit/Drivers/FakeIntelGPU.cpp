//===- FakeIntelGPU.cpp - A Level Zero driver with one idle GPU -----------===//
//
// It takes the place of Intel's GPU driver, to show in which order devices are
// listed. Its device can be listed, and nothing more.
//
//===----------------------------------------------------------------------===//

#include <cstring>
#include <level_zero/ze_ddi.h>

template <typename Handle>
static ze_result_t listOne(uint32_t *count, Handle *handles) {
  // The loader may look inside a handle for a dispatch table.
  static void *object[16];
  *count = 1;
  if (handles)
    *handles = reinterpret_cast<Handle>(object);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetGlobalProcAddrTable(ze_api_version_t,
                                     ze_global_dditable_t *pDdiTable) {
  pDdiTable->pfnInit = [](ze_init_flags_t) { return ZE_RESULT_SUCCESS; };
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetDriverProcAddrTable(ze_api_version_t,
                                     ze_driver_dditable_t *pDdiTable) {
  pDdiTable->pfnGet = listOne<ze_driver_handle_t>;
  pDdiTable->pfnGetProperties = [](ze_driver_handle_t, auto *) {
    return ZE_RESULT_SUCCESS;
  };
  pDdiTable->pfnGetExtensionProperties = [](ze_driver_handle_t, uint32_t *count,
                                            auto *) {
    *count = 0;
    return ZE_RESULT_SUCCESS;
  };
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetDeviceProcAddrTable(ze_api_version_t,
                                     ze_device_dditable_t *pDdiTable) {
  pDdiTable->pfnGet = [](ze_driver_handle_t, uint32_t *count, auto *handles) {
    return listOne(count, handles);
  };
  pDdiTable->pfnGetProperties = [](ze_device_handle_t, auto *properties) {
    properties->type = ZE_DEVICE_TYPE_GPU;
    std::strncpy(properties->name, "Fake GPU", sizeof(properties->name));
    return ZE_RESULT_SUCCESS;
  };
  return ZE_RESULT_SUCCESS;
}

#define EMPTY_TABLE(name, type)                                                \
  ze_result_t zeGet##name##ProcAddrTable(ze_api_version_t,                     \
                                         ze_##type##_dditable_t *) {           \
    return ZE_RESULT_SUCCESS;                                                  \
  }

EMPTY_TABLE(CommandList, command_list)
EMPTY_TABLE(CommandQueue, command_queue)
EMPTY_TABLE(Context, context)
EMPTY_TABLE(Event, event)
EMPTY_TABLE(EventPool, event_pool)
EMPTY_TABLE(Kernel, kernel)
EMPTY_TABLE(Mem, mem)
EMPTY_TABLE(Module, module)
EMPTY_TABLE(ModuleBuildLog, module_build_log)
