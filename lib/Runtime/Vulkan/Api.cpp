//===- Api.cpp - The Vulkan functions that the runtime calls --------------===//

#include "Runtime/Vulkan/Api.h"

using namespace llvm;
using namespace gpuatomic::detail;

Expected<vk::Api> vk::Api::bind(PFN_vkGetInstanceProcAddr lookUp,
                                VkInstance instance) {
  Api api;
  const char *missing = nullptr;
  auto bindOne = [&](const char *name, auto &function) {
    function = reinterpret_cast<std::decay_t<decltype(function)>>(
        lookUp(instance, name));
    if (!function)
      missing = name;
  };
#define GPUATOMIC_BIND(name) bindOne(#name, api.name);
  GPUATOMIC_VK_FUNCTIONS(GPUATOMIC_BIND)
#undef GPUATOMIC_BIND
  if (missing)
    return createStringError(Twine("the Vulkan loader lacks ") + missing);
  return api;
}

static StringRef describe(VkResult result) {
  switch (result) {
  case VK_ERROR_DEVICE_LOST:
    return "the device was lost; it hung, was reset or was removed";
  case VK_ERROR_OUT_OF_HOST_MEMORY:
    return "out of host memory";
  case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    return "out of device memory";
  case VK_ERROR_TOO_MANY_OBJECTS:
    return "the device allows no more objects of this kind";
  case VK_ERROR_MEMORY_MAP_FAILED:
    return "the memory cannot be mapped";
  case VK_ERROR_INITIALIZATION_FAILED:
    return "the driver failed to start";
  case VK_ERROR_INCOMPATIBLE_DRIVER:
    return "no driver is installed";
  case VK_ERROR_LAYER_NOT_PRESENT:
    return "GPUATOMIC_VALIDATE is set, but the validation layer is missing";
  case VK_ERROR_EXTENSION_NOT_PRESENT:
    return "the loader or the driver is too old";
  default:
    return "the driver refused";
  }
}

Error vk::check(VkResult result, const Twine &action) {
  if (result >= VK_SUCCESS)
    return Error::success();
  return createStringError("cannot " + action + ": " + describe(result) +
                           " (Vulkan error " + Twine(static_cast<int>(result)) +
                           ")");
}
