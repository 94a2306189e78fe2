//===- Description.cpp - What a Vulkan device reports ---------------------===//

#include "Runtime/Vulkan/Description.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

#include <thread>

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::detail;
using namespace gpuatomic::detail::vk;
using Operation = Instruction::Operation;

namespace {
struct Properties {
  VkPhysicalDeviceProperties core;
  VkPhysicalDeviceVulkan11Properties core11;
  VkPhysicalDeviceVulkan12Properties core12;
  /// Multiprocessors or compute units, or 0 if no extension tells.
  uint32_t units;
  /// Of one buffer, and of the memory under it.
  VkDeviceSize maxBytes;
};
} // namespace

Features::Features() {
  core.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
  core11.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES;
  core12.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES;
  atomicFloat.sType =
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT;
  atomicFloat2.sType =
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_2_FEATURES_EXT;
  halfVectors.sType =
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT16_VECTOR_FEATURES_NV;
  reconvergence.sType =
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR;
}

template <typename Head, typename T>
static void chain(Head &head, T &added) {
  added.pNext = std::exchange(head.pNext, &added);
}

VkPhysicalDeviceFeatures2 *Features::link() {
  core.pNext = nullptr;
  chain(core, core11);
  chain(core, core12);
  for (StringRef extension : extensions) {
    if (extension == VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME)
      chain(core, atomicFloat);
    if (extension == VK_EXT_SHADER_ATOMIC_FLOAT_2_EXTENSION_NAME)
      chain(core, atomicFloat2);
    if (extension == VK_NV_SHADER_ATOMIC_FLOAT16_VECTOR_EXTENSION_NAME)
      chain(core, halfVectors);
    if (extension == VK_KHR_SHADER_MAXIMAL_RECONVERGENCE_EXTENSION_NAME)
      chain(core, reconvergence);
  }
  return &core;
}

static StringSet<> getExtensions(const vk::Api &api, VkPhysicalDevice device) {
  uint32_t count = 0;
  api.vkEnumerateDeviceExtensionProperties(device, nullptr, &count, nullptr);
  std::vector<VkExtensionProperties> list(count);
  api.vkEnumerateDeviceExtensionProperties(device, nullptr, &count,
                                           list.data());
  StringSet<> names;
  for (const VkExtensionProperties &extension : list)
    names.insert(extension.extensionName);
  return names;
}

static Properties getProperties(const vk::Api &api, VkPhysicalDevice device,
                                const StringSet<> &extensions) {
  auto core = makeStruct<VkPhysicalDeviceProperties2>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2);
  auto core11 = makeStruct<VkPhysicalDeviceVulkan11Properties>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES);
  auto core12 = makeStruct<VkPhysicalDeviceVulkan12Properties>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES);
  auto nvidia = makeStruct<VkPhysicalDeviceShaderSMBuiltinsPropertiesNV>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV);
  auto amd = makeStruct<VkPhysicalDeviceShaderCoreProperties2AMD>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_2_AMD);
  auto buffers = makeStruct<VkPhysicalDeviceMaintenance4Properties>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES);
  buffers.maxBufferSize = UINT64_MAX;
  chain(core, core11);
  chain(core, core12);
  if (extensions.contains(VK_KHR_MAINTENANCE_4_EXTENSION_NAME))
    chain(core, buffers);
  if (extensions.contains(VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME))
    chain(core, nvidia);
  if (extensions.contains(VK_AMD_SHADER_CORE_PROPERTIES_2_EXTENSION_NAME))
    chain(core, amd);
  api.vkGetPhysicalDeviceProperties2(device, &core);
  return {core.properties, core11, core12,
          std::max(nvidia.shaderSMCount, amd.activeComputeUnitCount),
          std::min(core11.maxMemoryAllocationSize, buffers.maxBufferSize)};
}

/// Picks the features that modules can use. Enabling all that a device has
/// would bring costly ones too, such as robust buffer access.
static Expected<Features> chooseFeatures(const vk::Api &api,
                                         VkPhysicalDevice device,
                                         const StringSet<> &extensions) {
  Features has;
  // A device that lists the portability subset must be opened with it.
  for (const char *name : {VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME,
                           VK_EXT_SHADER_ATOMIC_FLOAT_2_EXTENSION_NAME,
                           VK_NV_SHADER_ATOMIC_FLOAT16_VECTOR_EXTENSION_NAME,
                           VK_KHR_SHADER_MAXIMAL_RECONVERGENCE_EXTENSION_NAME,
                           "VK_KHR_portability_subset"})
    if (extensions.contains(name))
      has.extensions.push_back(name);
  api.vkGetPhysicalDeviceFeatures2(device, has.link());

  Features chosen;
  chosen.extensions = has.extensions;
  chosen.atomicFloat = has.atomicFloat;
  chosen.atomicFloat2 = has.atomicFloat2;
  chosen.halfVectors = has.halfVectors;
  SmallVector<StringRef> missing;
  auto require = [&](VkBool32 isThere, StringRef name) {
    if (!isThere)
      missing.push_back(name);
  };
#define TAKE(group, name) (chosen.group.name = has.group.name)
#define REQUIRE(group, name) require(TAKE(group, name), #name)
  REQUIRE(core.features, shaderInt64);
  REQUIRE(core.features, shaderInt16);
  REQUIRE(core11, storageBuffer16BitAccess);
  REQUIRE(core12, shaderInt8);
  REQUIRE(core12, storageBuffer8BitAccess);
  REQUIRE(core12, bufferDeviceAddress);
  REQUIRE(core12, vulkanMemoryModel);
  REQUIRE(core12, vulkanMemoryModelDeviceScope);
  TAKE(core.features, shaderFloat64);
  TAKE(core12, shaderFloat16);
  // Lets one thread release what its workgroup wrote before a barrier.
  TAKE(core12, vulkanMemoryModelAvailabilityVisibilityChains);
  TAKE(core12, shaderBufferInt64Atomics);
  TAKE(core12, shaderSharedInt64Atomics);
  TAKE(core12, shaderSubgroupExtendedTypes);
  TAKE(reconvergence, shaderMaximalReconvergence);
#undef REQUIRE
#undef TAKE
  if (!missing.empty())
    return createStringError("it lacks " + join(missing, ", "));
  return chosen;
}

static void addAtomics(Target &target, const Features &features) {
  auto add = [&](Operation operation, Scalar type, bool global, bool workgroup,
                 unsigned lanes = 1) {
    for (Memory memory : {Memory::Global, Memory::Workgroup}) {
      if (!(memory == Memory::Global ? global : workgroup))
        continue;
      target.atomics[{operation, type, memory, lanes}] = Support::Native;
      // DenormPreserve does not cover atomics, and NVIDIA's f32 add flushes.
      if (operation == Operation::Add)
        target.flushingAtomics.insert({operation, type, memory, lanes});
    }
  };
  const auto &first = features.atomicFloat;
  const auto &second = features.atomicFloat2;
  add(Operation::Int64, Scalar::I64, features.core12.shaderBufferInt64Atomics,
      features.core12.shaderSharedInt64Atomics);
  // A workgroup array of floats cannot be read as integers, so it needs the
  // float load, store and exchange beside the operation itself.
  bool shared16 = second.shaderSharedFloat16Atomics;
  bool shared32 = first.shaderSharedFloat32Atomics;
  bool shared64 = first.shaderSharedFloat64Atomics;
  add(Operation::Add, Scalar::F16, second.shaderBufferFloat16AtomicAdd,
      shared16 && second.shaderSharedFloat16AtomicAdd);
  for (unsigned lanes : {2, 4})
    add(Operation::Add, Scalar::F16,
        features.halfVectors.shaderFloat16VectorAtomics, false, lanes);
  add(Operation::Add, Scalar::F32, first.shaderBufferFloat32AtomicAdd,
      shared32 && first.shaderSharedFloat32AtomicAdd);
  add(Operation::Add, Scalar::F64, first.shaderBufferFloat64AtomicAdd,
      shared64 && first.shaderSharedFloat64AtomicAdd);
  add(Operation::MinMax, Scalar::F16, second.shaderBufferFloat16AtomicMinMax,
      shared16 && second.shaderSharedFloat16AtomicMinMax);
  add(Operation::MinMax, Scalar::F32, second.shaderBufferFloat32AtomicMinMax,
      shared32 && second.shaderSharedFloat32AtomicMinMax);
  add(Operation::MinMax, Scalar::F64, second.shaderBufferFloat64AtomicMinMax,
      shared64 && second.shaderSharedFloat64AtomicMinMax);
}

/// The types that can have a mode. Widths that share one switch have it all
/// together or not at all.
static std::set<Scalar>
getTypesWith(const Target &target, bool f16, bool f32, bool f64,
             VkShaderFloatControlsIndependence independence) {
  f16 |= !target.hasF16;
  f64 |= !target.hasF64;
  if (independence != VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL)
    f16 = f64 = f16 && f64;
  if (independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE)
    f16 = f32 = f64 = f16 && f32;
  std::set<Scalar> types;
  if (f16)
    types.insert(Scalar::F16);
  if (f32)
    types.insert(Scalar::F32);
  if (f64)
    types.insert(Scalar::F64);
  return types;
}

static void addFloatControls(Target &target,
                             const VkPhysicalDeviceVulkan12Properties &core) {
  target.keepsSpecialValues =
      getTypesWith(target, core.shaderSignedZeroInfNanPreserveFloat16,
                   core.shaderSignedZeroInfNanPreserveFloat32,
                   core.shaderSignedZeroInfNanPreserveFloat64,
                   VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL);
  target.keepsSubnormals = getTypesWith(
      target, core.shaderDenormPreserveFloat16,
      core.shaderDenormPreserveFloat32, core.shaderDenormPreserveFloat64,
      core.denormBehaviorIndependence);
  target.roundsToNearest = getTypesWith(
      target, core.shaderRoundingModeRTEFloat16,
      core.shaderRoundingModeRTEFloat32, core.shaderRoundingModeRTEFloat64,
      core.roundingModeIndependence);
}

static SubgroupFeatures
getSubgroupFeatures(const VkPhysicalDeviceVulkan11Properties &core,
                    const Features &features) {
  SubgroupFeatures subgroup;
  subgroup.maxSize = core.subgroupSize;
  // The rewrites exchange addresses, which are 64 bits wide.
  if (!(core.subgroupSupportedStages & VK_SHADER_STAGE_COMPUTE_BIT) ||
      !features.core12.shaderSubgroupExtendedTypes)
    return subgroup;
  VkSubgroupFeatureFlags operations = core.subgroupSupportedOperations;
  subgroup.vote = operations & VK_SUBGROUP_FEATURE_VOTE_BIT;
  subgroup.ballot = operations & VK_SUBGROUP_FEATURE_BALLOT_BIT;
  subgroup.shuffle = (operations & VK_SUBGROUP_FEATURE_SHUFFLE_BIT) &&
                     (operations & VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT);
  subgroup.arithmetic = (operations & VK_SUBGROUP_FEATURE_ARITHMETIC_BIT) &&
                        (operations & VK_SUBGROUP_FEATURE_CLUSTERED_BIT);
  subgroup.maximalReconvergence =
      features.reconvergence.shaderMaximalReconvergence;
  return subgroup;
}

static Target getTarget(const Properties &properties,
                        const Features &features) {
  // The preset's SPIR-V 1.5 stays even where 1.6 is accepted: from that version
  // on, the size of a subgroup may vary.
  Target target = cantFail(getPreset("vulkan"));
  target.name = properties.core.deviceName;
  target.isCPU = properties.core.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
  target.hasF16 = features.core12.shaderFloat16;
  target.hasF64 = features.core.features.shaderFloat64;
  addAtomics(target, features);
  addFloatControls(target, properties.core12);
  target.subgroup = getSubgroupFeatures(properties.core11, features);

  const VkPhysicalDeviceLimits &limits = properties.core.limits;
  target.workgroupMemoryBytes = limits.maxComputeSharedMemorySize;
  target.maxWorkgroupSize = limits.maxComputeWorkGroupInvocations;
  target.argumentBytes = limits.maxPushConstantsSize;
  target.sanitize();
  return target;
}

static DeviceLimits getLimits(const Properties &properties,
                              const VkPhysicalDeviceMemoryProperties &memory) {
  DeviceLimits limits;
  copy(properties.core.limits.maxComputeWorkGroupCount, limits.maxGrid.begin());
  copy(properties.core.limits.maxComputeWorkGroupSize, limits.maxBlock.begin());
  for (const VkMemoryHeap &heap :
       ArrayRef(memory.memoryHeaps, memory.memoryHeapCount))
    if (heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
      limits.memoryBytes = std::max(limits.memoryBytes, heap.size);
  limits.maxAllocationBytes = std::min(limits.memoryBytes, properties.maxBytes);

  // The count only sizes grids of looping workgroups, so a guess will do.
  constexpr uint64_t typicalUnits = 32;
  if (properties.core.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
    limits.units = std::max(1u, std::thread::hardware_concurrency());
  else
    limits.units = properties.units ? properties.units : typicalUnits;
  return limits;
}

static Error chooseQueueFamily(const vk::Api &api, VkPhysicalDevice device,
                               Description &description) {
  uint32_t count = 0;
  api.vkGetPhysicalDeviceQueueFamilyProperties(device, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  api.vkGetPhysicalDeviceQueueFamilyProperties(device, &count, families.data());
  // A queue that computes can also copy, whether or not it says so.
  auto family = find_if(families, [](const VkQueueFamilyProperties &family) {
    return family.queueFlags & VK_QUEUE_COMPUTE_BIT;
  });
  if (family == families.end())
    return createStringError("it has no compute queue");
  description.queueFamily = family - families.begin();
  description.timer.validBits = family->timestampValidBits;
  return Error::success();
}

Expected<Description> vk::describe(const Api &api, VkPhysicalDevice device) {
  VkPhysicalDeviceProperties core;
  api.vkGetPhysicalDeviceProperties(device, &core);
  auto refuse = [&](Error reason) {
    return createStringError(Twine(core.deviceName) +
                             " is left out: " + toString(std::move(reason)));
  };
  if (core.apiVersion < VK_API_VERSION_1_2)
    return refuse(createStringError("it lacks Vulkan 1.2"));

  Description description;
  StringSet<> extensions = getExtensions(api, device);
  if (Error error = chooseFeatures(api, device, extensions)
                        .moveInto(description.features))
    return refuse(std::move(error));
  if (Error error = chooseQueueFamily(api, device, description))
    return refuse(std::move(error));

  Properties properties = getProperties(api, device, extensions);
  api.vkGetPhysicalDeviceMemoryProperties(device, &description.memory);
  description.target = getTarget(properties, description.features);
  description.limits = getLimits(properties, description.memory);
  description.maxAllocationCount = core.limits.maxMemoryAllocationCount;
  description.timer.ticksPerSecond = 1e9 / core.limits.timestampPeriod;
  if (core.deviceType != VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU)
    description.rank = description.target.isCPU ? 2 : 1;
  return description;
}
