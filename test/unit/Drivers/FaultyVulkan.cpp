//===- FaultyVulkan.cpp - A Vulkan driver that fails on request -----------===//
//
// Passes every call to the driver at FAULTY_VULKAN_DRIVER, but for the one that
// FAULTY_VULKAN_FAULT spoils: `allocate:N`, `pipeline:N` or `wait:N` fails the
// Nth such call, and `features`, `allocations` and `timestamps` report less.
// `early-wait:N` gives up the Nth wait while the work is still pending.
// `invalid` makes the validation layer object to any block of several threads.
//
//===----------------------------------------------------------------------===//

#define VK_NO_PROTOTYPES
#include <vulkan/vk_icd.h>

#include <cstdlib>
#include <dlfcn.h>
#include <string>

template <typename Function>
static Function findInDriver(const char *name) {
  static void *driver = dlopen(std::getenv("FAULTY_VULKAN_DRIVER"), RTLD_NOW);
  return reinterpret_cast<Function>(dlsym(driver, name));
}

static bool isFault(const std::string &name) {
  const char *fault = std::getenv("FAULTY_VULKAN_FAULT");
  return fault && name == fault;
}

/// The driver's own function of a type. No two that are replaced share one.
template <typename Function>
static Function original;

static VkResult allocateMemory(VkDevice device,
                               const VkMemoryAllocateInfo *info,
                               const VkAllocationCallbacks *callbacks,
                               VkDeviceMemory *memory) {
  static int calls = 0;
  if (isFault("allocate:" + std::to_string(++calls)))
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  return original<PFN_vkAllocateMemory>(device, info, callbacks, memory);
}

static VkResult createPipelines(VkDevice device, VkPipelineCache cache,
                                uint32_t count,
                                const VkComputePipelineCreateInfo *infos,
                                const VkAllocationCallbacks *callbacks,
                                VkPipeline *pipelines) {
  static int calls = 0;
  if (isFault("pipeline:" + std::to_string(++calls)))
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  return original<PFN_vkCreateComputePipelines>(device, cache, count, infos,
                                                callbacks, pipelines);
}

static VkResult waitIdle(VkQueue queue) {
  static int calls = 0;
  std::string number = std::to_string(++calls);
  if (isFault("early-wait:" + number))
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  VkResult result = original<PFN_vkQueueWaitIdle>(queue);
  return isFault("wait:" + number) ? VK_ERROR_DEVICE_LOST : result;
}

static void getFeatures(VkPhysicalDevice device,
                        VkPhysicalDeviceFeatures2 *features) {
  original<PFN_vkGetPhysicalDeviceFeatures2>(device, features);
  if (isFault("features"))
    features->features.shaderInt64 = VK_FALSE;
}

static void getProperties(VkPhysicalDevice device,
                          VkPhysicalDeviceProperties *properties) {
  original<PFN_vkGetPhysicalDeviceProperties>(device, properties);
  if (isFault("allocations"))
    properties->limits.maxMemoryAllocationCount = 1;
  // The validation layer takes its limits from here, and the runtime does not.
  if (isFault("invalid"))
    properties->limits.maxComputeWorkGroupInvocations = 1;
}

static void getQueueFamilies(VkPhysicalDevice device, uint32_t *count,
                             VkQueueFamilyProperties *families) {
  original<PFN_vkGetPhysicalDeviceQueueFamilyProperties>(device, count,
                                                         families);
  if (families && isFault("timestamps"))
    families->timestampValidBits = 0;
}

static PFN_vkVoidFunction getDeviceFunction(VkDevice device, const char *name);

static PFN_vkVoidFunction intercept(const std::string &name,
                                    PFN_vkVoidFunction function) {
  auto replace = [&](const char *replaced, auto replacement) {
    if (!function || name != replaced)
      return;
    using Function = decltype(replacement);
    original<Function> = reinterpret_cast<Function>(function);
    function = reinterpret_cast<PFN_vkVoidFunction>(replacement);
  };
  replace("vkGetDeviceProcAddr", getDeviceFunction);
  replace("vkAllocateMemory", allocateMemory);
  replace("vkCreateComputePipelines", createPipelines);
  replace("vkQueueWaitIdle", waitIdle);
  replace("vkGetPhysicalDeviceFeatures2", getFeatures);
  replace("vkGetPhysicalDeviceProperties", getProperties);
  replace("vkGetPhysicalDeviceQueueFamilyProperties", getQueueFamilies);
  return function;
}

static PFN_vkVoidFunction getDeviceFunction(VkDevice device, const char *name) {
  return intercept(name, original<PFN_vkGetDeviceProcAddr>(device, name));
}

// NOLINTBEGIN(readability-identifier-naming): the loader fixes these names.
extern "C" VkResult
vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *pVersion) {
  return findInDriver<PFN_vk_icdNegotiateLoaderICDInterfaceVersion>(
      "vk_icdNegotiateLoaderICDInterfaceVersion")(pVersion);
}

extern "C" PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance,
                                                        const char *pName) {
  return intercept(pName, findInDriver<PFN_vkGetInstanceProcAddr>(
                              "vk_icdGetInstanceProcAddr")(instance, pName));
}
// NOLINTEND(readability-identifier-naming)
