//===- Validation.cpp - The Khronos validation layer ----------------------===//

#include "Runtime/Vulkan/Validation.h"

#include "Runtime/Discovery/SharedLibrary.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/raw_ostream.h"

#include <cstdlib>

using namespace llvm;
using namespace gpuatomic::detail;

Error vk::ValidationLayerScope::enter() {
  variables.emplace_back("VK_KHRONOS_VALIDATION_VALIDATE_SYNC", "true");
  std::vector<std::string> paths =
      findLibraries("libVkLayer_khronos_validation.so");
  if (paths.empty())
    return Error::success();
  Expected<SharedLibrary> layer = SharedLibrary::open(paths.front());
  if (!layer)
    return layer.takeError();

  // The layer's own manifest names it without a folder, so the loader would
  // need LD_LIBRARY_PATH to find it.
  int file = -1;
  SmallString<128> path;
  if (std::error_code code =
          sys::fs::createTemporaryFile("gpuatomic-layer", "json", file, path))
    return createFileError("the validation layer's manifest", code);
  manifest.setFile(path);
  raw_fd_ostream(file, /*shouldClose=*/true) << json::Value(json::Object{
      {"file_format_version", "1.2.0"},
      {"layer", json::Object{{"name", validationLayerName},
                             {"type", "GLOBAL"},
                             {"library_path", layer->getLoadedPath()},
                             {"api_version", "1.4.0"},
                             {"implementation_version", "1"},
                             {"description", "Khronos validation"}}}});
  variables.emplace_back("VK_LAYER_PATH", path.str().str());
  return Error::success();
}

static VKAPI_ATTR VkBool32 VKAPI_CALL
failRun(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
        const VkDebugUtilsMessengerCallbackDataEXT *data, void *) {
  errs() << "error: Vulkan validation: " << data->pMessage << "\n";
  std::_Exit(1);
}

VkDebugUtilsMessengerCreateInfoEXT vk::getFatalMessengerInfo() {
  auto info = makeStruct<VkDebugUtilsMessengerCreateInfoEXT>(
      VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT);
  info.messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT;
  // General messages are the loader's, about drivers that are not in use.
  info.messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT |
                     VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT;
  info.pfnUserCallback = failRun;
  return info;
}
