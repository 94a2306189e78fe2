//===- Shader.h - A SPIR-V module and its pipelines -------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_RUNTIME_VULKAN_SHADER_H
#define GPUATOMIC_LIB_RUNTIME_VULKAN_SHADER_H

#include "Runtime/Modules/SPIRVModule.h"
#include "Runtime/Vulkan/Context.h"

#include <map>

namespace gpuatomic::detail::vk {

/// For one thread at a time.
class Shader {
public:
  explicit Shader(const Context &context) : context(context) {}
  llvm::Error open(const Bundle &bundle);

  /// A workgroup's size is fixed in the pipeline, so there is one for each.
  llvm::Expected<VkPipeline> getPipeline(const std::string &entry,
                                         const std::array<uint32_t, 3> &block);
  VkPipelineLayout getLayout() const { return layout.get(); }

  /// What the arguments were laid out for. It may have more or less room than
  /// this device, but those that are pushed are known to fit.
  const Target &getTarget() const { return target; }

private:
  const Context &context;
  Target target;
  std::string code;
  SPIRVModule module;
  Owned<VkPipelineLayout> layout;
  std::map<std::pair<std::string, std::array<uint32_t, 3>>, Owned<VkPipeline>>
      pipelines;
};

} // namespace gpuatomic::detail::vk

#endif // GPUATOMIC_LIB_RUNTIME_VULKAN_SHADER_H
