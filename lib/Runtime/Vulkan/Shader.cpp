//===- Shader.cpp - A SPIR-V module and its pipelines ---------------------===//

#include "Runtime/Vulkan/Shader.h"

#include "Runtime/Modules/EntryPoint.h"
#include "Support/Error.h"

using namespace llvm;
using namespace gpuatomic::detail::vk;

Error Shader::open(const Bundle &bundle) {
  code = bundle.code;
  if (Error error = SPIRVModule::read(code).moveInto(module))
    return addContext("cannot build the module", std::move(error));

  target = bundle.target;
  VkPushConstantRange range = {
      VK_SHADER_STAGE_COMPUTE_BIT, 0,
      static_cast<uint32_t>(
          alignDown(context.description.target.argumentBytes, 4))};
  auto layoutInfo = makeStruct<VkPipelineLayoutCreateInfo>(
      VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO);
  layoutInfo.pushConstantRangeCount = 1;
  layoutInfo.pPushConstantRanges = &range;
  const Api &api = context.api;
  return check(context.create(layout, api.vkCreatePipelineLayout,
                              api.vkDestroyPipelineLayout, layoutInfo),
               "build the module");
}

Expected<VkPipeline> Shader::getPipeline(const std::string &entry,
                                         const std::array<uint32_t, 3> &block) {
  Owned<VkPipeline> &pipeline = pipelines[{entry, block}];
  if (pipeline)
    return pipeline.get();
  std::string action = "create the kernel '" + entry + "'";
  std::vector<uint32_t> words = extractEntryPoints(module, StringRef(entry));
  if (words.empty())
    return createStringError("cannot " + action +
                             ": the module has no such entry point");

  const Api &api = context.api;
  auto moduleInfo = makeStruct<VkShaderModuleCreateInfo>(
      VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
  moduleInfo.codeSize = 4 * words.size();
  moduleInfo.pCode = words.data();
  Owned<VkShaderModule> shader;
  if (Error error = check(context.create(shader, api.vkCreateShaderModule,
                                         api.vkDestroyShaderModule, moduleInfo),
                          action))
    return error;

  const VkSpecializationMapEntry constants[] = {
      {0, 0, 4}, {1, 4, 4}, {2, 8, 4}};
  VkSpecializationInfo specialization = {3, constants, sizeof(block),
                                         block.data()};
  auto info = makeStruct<VkComputePipelineCreateInfo>(
      VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
  info.stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
  info.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
  info.stage.module = shader.get();
  info.stage.pName = entry.c_str();
  info.stage.pSpecializationInfo = &specialization;
  info.layout = layout.get();

  auto make = [&](VkDevice device, const VkComputePipelineCreateInfo *info,
                  std::nullptr_t, VkPipeline *handle) {
    return api.vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, info,
                                        nullptr, handle);
  };
  if (Error error = check(
          context.create(pipeline, make, api.vkDestroyPipeline, info), action))
    return error;
  return pipeline.get();
}
