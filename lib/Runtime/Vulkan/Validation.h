//===- Validation.h - The Khronos validation layer --------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_RUNTIME_VULKAN_VALIDATION_H
#define GPUATOMIC_LIB_RUNTIME_VULKAN_VALIDATION_H

#include "Runtime/Discovery/Search.h"
#include "Runtime/Vulkan/Api.h"
#include "llvm/Support/FileUtilities.h"

#include <list>

namespace gpuatomic::detail::vk {

inline constexpr const char *validationLayerName =
    "VK_LAYER_KHRONOS_validation";

/// While it lives, the loader finds the validation layer of the library
/// folders, if they have one, and the layer checks synchronisation too.
class ValidationLayerScope {
public:
  llvm::Error enter();

private:
  llvm::FileRemover manifest;
  std::list<ScopedVariable> variables;
};

/// A messenger that prints the layer's first complaint and ends the process
/// with status 1. Some come from calls that cannot return an error.
VkDebugUtilsMessengerCreateInfoEXT getFatalMessengerInfo();

} // namespace gpuatomic::detail::vk

#endif // GPUATOMIC_LIB_RUNTIME_VULKAN_VALIDATION_H
