//===- Tables.cpp - The CPU driver's dispatch tables ----------------------===//
//
// The loader answers a call that has no entry here with an error.
//
//===----------------------------------------------------------------------===//

#include <level_zero/ze_ddi.h>

ze_result_t zeGetGlobalProcAddrTable(ze_api_version_t,
                                     ze_global_dditable_t *pDdiTable) {
  pDdiTable->pfnInit = zeInit;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetDriverProcAddrTable(ze_api_version_t,
                                     ze_driver_dditable_t *pDdiTable) {
  pDdiTable->pfnGet = zeDriverGet;
  pDdiTable->pfnGetApiVersion = zeDriverGetApiVersion;
  pDdiTable->pfnGetExtensionProperties = zeDriverGetExtensionProperties;
  pDdiTable->pfnGetProperties = zeDriverGetProperties;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetDeviceProcAddrTable(ze_api_version_t,
                                     ze_device_dditable_t *pDdiTable) {
  pDdiTable->pfnGet = zeDeviceGet;
  pDdiTable->pfnGetProperties = zeDeviceGetProperties;
  pDdiTable->pfnGetComputeProperties = zeDeviceGetComputeProperties;
  pDdiTable->pfnGetModuleProperties = zeDeviceGetModuleProperties;
  pDdiTable->pfnGetMemoryProperties = zeDeviceGetMemoryProperties;
  pDdiTable->pfnGetMemoryAccessProperties = zeDeviceGetMemoryAccessProperties;
  pDdiTable->pfnGetCommandQueueGroupProperties =
      zeDeviceGetCommandQueueGroupProperties;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetContextProcAddrTable(ze_api_version_t,
                                      ze_context_dditable_t *pDdiTable) {
  pDdiTable->pfnCreate = zeContextCreate;
  pDdiTable->pfnDestroy = zeContextDestroy;
  pDdiTable->pfnMakeMemoryResident = zeContextMakeMemoryResident;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetMemProcAddrTable(ze_api_version_t,
                                  ze_mem_dditable_t *pDdiTable) {
  pDdiTable->pfnAllocDevice = zeMemAllocDevice;
  pDdiTable->pfnAllocShared = zeMemAllocShared;
  pDdiTable->pfnAllocHost = zeMemAllocHost;
  pDdiTable->pfnFree = zeMemFree;
  return ZE_RESULT_SUCCESS;
}

ze_result_t
zeGetModuleBuildLogProcAddrTable(ze_api_version_t,
                                 ze_module_build_log_dditable_t *pDdiTable) {
  pDdiTable->pfnGetString = zeModuleBuildLogGetString;
  pDdiTable->pfnDestroy = zeModuleBuildLogDestroy;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetModuleProcAddrTable(ze_api_version_t,
                                     ze_module_dditable_t *pDdiTable) {
  pDdiTable->pfnCreate = zeModuleCreate;
  pDdiTable->pfnDestroy = zeModuleDestroy;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetKernelProcAddrTable(ze_api_version_t,
                                     ze_kernel_dditable_t *pDdiTable) {
  pDdiTable->pfnCreate = zeKernelCreate;
  pDdiTable->pfnDestroy = zeKernelDestroy;
  pDdiTable->pfnSetGroupSize = zeKernelSetGroupSize;
  pDdiTable->pfnSetArgumentValue = zeKernelSetArgumentValue;
  pDdiTable->pfnSetIndirectAccess = zeKernelSetIndirectAccess;
  return ZE_RESULT_SUCCESS;
}

ze_result_t
zeGetCommandQueueProcAddrTable(ze_api_version_t,
                               ze_command_queue_dditable_t *pDdiTable) {
  pDdiTable->pfnCreate = zeCommandQueueCreate;
  pDdiTable->pfnDestroy = zeCommandQueueDestroy;
  pDdiTable->pfnExecuteCommandLists = zeCommandQueueExecuteCommandLists;
  pDdiTable->pfnSynchronize = zeCommandQueueSynchronize;
  return ZE_RESULT_SUCCESS;
}

ze_result_t
zeGetCommandListProcAddrTable(ze_api_version_t,
                              ze_command_list_dditable_t *pDdiTable) {
  pDdiTable->pfnCreate = zeCommandListCreate;
  pDdiTable->pfnCreateImmediate = zeCommandListCreateImmediate;
  pDdiTable->pfnDestroy = zeCommandListDestroy;
  pDdiTable->pfnClose = zeCommandListClose;
  pDdiTable->pfnReset = zeCommandListReset;
  pDdiTable->pfnAppendBarrier = zeCommandListAppendBarrier;
  pDdiTable->pfnAppendMemoryCopy = zeCommandListAppendMemoryCopy;
  pDdiTable->pfnAppendMemoryFill = zeCommandListAppendMemoryFill;
  pDdiTable->pfnAppendLaunchKernel = zeCommandListAppendLaunchKernel;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetEventPoolProcAddrTable(ze_api_version_t,
                                        ze_event_pool_dditable_t *pDdiTable) {
  pDdiTable->pfnCreate = zeEventPoolCreate;
  pDdiTable->pfnDestroy = zeEventPoolDestroy;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetEventProcAddrTable(ze_api_version_t,
                                    ze_event_dditable_t *pDdiTable) {
  pDdiTable->pfnCreate = zeEventCreate;
  pDdiTable->pfnDestroy = zeEventDestroy;
  pDdiTable->pfnHostReset = zeEventHostReset;
  pDdiTable->pfnHostSynchronize = zeEventHostSynchronize;
  pDdiTable->pfnQueryKernelTimestamp = zeEventQueryKernelTimestamp;
  return ZE_RESULT_SUCCESS;
}
