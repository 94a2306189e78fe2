//===- dispatch.c - Runs a shader that has descriptor sets ----------------===//
//
// dispatch SHADER.spv ENTRY BUFFER...
//
// Runs one workgroup on the first Vulkan device. File k is the storage buffer
// at set 0, binding k, and is written back. The project's runtime binds no
// descriptors, so it cannot launch what upstream's kernel ABI gives.
//
//===----------------------------------------------------------------------===//

#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define CHECK(call) require((call) == VK_SUCCESS, #call)

enum { maxBuffers = 32, bufferBytes = 256, maxCodeBytes = 1 << 20 };

static void require(int holds, const char *what) {
  if (holds)
    return;
  fprintf(stderr, "dispatch: failed: %s\n", what);
  exit(1);
}

static size_t readFile(const char *path, void *bytes, size_t limit) {
  FILE *file = fopen(path, "rb");
  require(file != NULL, path);
  size_t size = fread(bytes, 1, limit, file);
  fclose(file);
  return size;
}

/// Enables every feature that the device has.
static VkDevice openDevice(void) {
  VkApplicationInfo application = {TYPE(APPLICATION_INFO),
                                   .apiVersion = VK_API_VERSION_1_2};
  VkInstanceCreateInfo instanceInfo = {TYPE(INSTANCE_CREATE_INFO),
                                       .pApplicationInfo = &application};
  VkInstance instance;
  CHECK(vkCreateInstance(&instanceInfo, NULL, &instance));
  uint32_t count = 1;
  VkPhysicalDevice physical;
  CHECK(vkEnumeratePhysicalDevices(instance, &count, &physical));

  VkPhysicalDeviceVulkan12Features features12 = {
      TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES)};
  VkPhysicalDeviceVulkan11Features features11 = {
      TYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES), .pNext = &features12};
  VkPhysicalDeviceFeatures2 features = {TYPE(PHYSICAL_DEVICE_FEATURES_2),
                                        .pNext = &features11};
  vkGetPhysicalDeviceFeatures2(physical, &features);
  float priority = 1;
  VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO),
                                   .queueCount = 1,
                                   .pQueuePriorities = &priority};
  VkDeviceCreateInfo info = {TYPE(DEVICE_CREATE_INFO), .pNext = &features,
                             .queueCreateInfoCount = 1,
                             .pQueueCreateInfos = &queue};
  VkDevice device;
  CHECK(vkCreateDevice(physical, &info, NULL, &device));
  return device;
}

/// The one memory type of a CPU device is visible to the host.
static void *bindBuffer(VkDevice device, VkDescriptorSet set,
                        uint32_t binding) {
  VkBufferCreateInfo info = {TYPE(BUFFER_CREATE_INFO), .size = bufferBytes,
                             .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
  VkDescriptorBufferInfo range = {.range = bufferBytes};
  CHECK(vkCreateBuffer(device, &info, NULL, &range.buffer));
  VkMemoryAllocateInfo allocation = {TYPE(MEMORY_ALLOCATE_INFO),
                                     .allocationSize = bufferBytes};
  VkDeviceMemory memory;
  CHECK(vkAllocateMemory(device, &allocation, NULL, &memory));
  CHECK(vkBindBufferMemory(device, range.buffer, memory, 0));
  VkWriteDescriptorSet write = {TYPE(WRITE_DESCRIPTOR_SET),
                                .dstSet = set,
                                .dstBinding = binding,
                                .descriptorCount = 1,
                                .descriptorType =
                                    VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                .pBufferInfo = &range};
  vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
  void *bytes;
  CHECK(vkMapMemory(device, memory, 0, bufferBytes, 0, &bytes));
  return bytes;
}

static VkDescriptorSet createSet(VkDevice device, uint32_t count,
                                 VkPipelineLayout *pipelineLayout) {
  VkDescriptorSetLayoutBinding bindings[maxBuffers];
  for (uint32_t k = 0; k < count; ++k)
    bindings[k] =
        (VkDescriptorSetLayoutBinding){k, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                       VK_SHADER_STAGE_COMPUTE_BIT, NULL};
  VkDescriptorSetLayoutCreateInfo layoutInfo = {
      TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), .bindingCount = count,
      .pBindings = bindings};
  VkDescriptorSetLayout layout;
  CHECK(vkCreateDescriptorSetLayout(device, &layoutInfo, NULL, &layout));
  VkPipelineLayoutCreateInfo pipelineInfo = {TYPE(PIPELINE_LAYOUT_CREATE_INFO),
                                             .setLayoutCount = 1,
                                             .pSetLayouts = &layout};
  CHECK(vkCreatePipelineLayout(device, &pipelineInfo, NULL, pipelineLayout));

  VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, count};
  VkDescriptorPoolCreateInfo poolInfo = {TYPE(DESCRIPTOR_POOL_CREATE_INFO),
                                         .maxSets = 1, .poolSizeCount = 1,
                                         .pPoolSizes = &size};
  VkDescriptorSetAllocateInfo info = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO),
                                      .descriptorSetCount = 1,
                                      .pSetLayouts = &layout};
  CHECK(vkCreateDescriptorPool(device, &poolInfo, NULL, &info.descriptorPool));
  VkDescriptorSet set;
  CHECK(vkAllocateDescriptorSets(device, &info, &set));
  return set;
}

static VkPipeline createPipeline(VkDevice device, VkPipelineLayout layout,
                                 const char *path, const char *entry) {
  static uint32_t code[maxCodeBytes / 4];
  VkShaderModuleCreateInfo shader = {
      TYPE(SHADER_MODULE_CREATE_INFO),
      .codeSize = readFile(path, code, sizeof(code)), .pCode = code};
  VkComputePipelineCreateInfo info = {
      TYPE(COMPUTE_PIPELINE_CREATE_INFO),
      .stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
                .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = entry},
      .layout = layout};
  CHECK(vkCreateShaderModule(device, &shader, NULL, &info.stage.module));
  VkPipeline pipeline;
  CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL,
                                 &pipeline));
  return pipeline;
}

static void run(VkDevice device, VkPipeline pipeline, VkPipelineLayout layout,
                VkDescriptorSet set) {
  VkCommandPoolCreateInfo pool = {TYPE(COMMAND_POOL_CREATE_INFO)};
  VkCommandBufferAllocateInfo info = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
                                      .commandBufferCount = 1};
  CHECK(vkCreateCommandPool(device, &pool, NULL, &info.commandPool));
  VkCommandBuffer commands;
  CHECK(vkAllocateCommandBuffers(device, &info, &commands));
  VkCommandBufferBeginInfo begin = {TYPE(COMMAND_BUFFER_BEGIN_INFO)};
  CHECK(vkBeginCommandBuffer(commands, &begin));
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0,
                          1, &set, 0, NULL);
  vkCmdDispatch(commands, 1, 1, 1);
  CHECK(vkEndCommandBuffer(commands));

  VkQueue queue;
  vkGetDeviceQueue(device, 0, 0, &queue);
  VkSubmitInfo submit = {TYPE(SUBMIT_INFO), .commandBufferCount = 1,
                         .pCommandBuffers = &commands};
  CHECK(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
  CHECK(vkQueueWaitIdle(queue));
}

int main(int argc, char **argv) {
  require(argc > 3 && argc <= 3 + maxBuffers, "the number of arguments");
  uint32_t count = argc - 3;
  char **paths = argv + 3;
  VkDevice device = openDevice();
  VkPipelineLayout layout;
  VkDescriptorSet set = createSet(device, count, &layout);

  void *buffers[maxBuffers];
  size_t sizes[maxBuffers];
  for (uint32_t k = 0; k < count; ++k) {
    buffers[k] = bindBuffer(device, set, k);
    sizes[k] = readFile(paths[k], buffers[k], bufferBytes);
  }
  run(device, createPipeline(device, layout, argv[1], argv[2]), layout, set);
  for (uint32_t k = 0; k < count; ++k) {
    FILE *file = fopen(paths[k], "wb");
    require(file && fwrite(buffers[k], 1, sizes[k], file) == sizes[k] &&
                !fclose(file),
            paths[k]);
  }
}
