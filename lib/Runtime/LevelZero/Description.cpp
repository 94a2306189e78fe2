//===- Description.cpp - What a Level Zero device reports -----------------===//

#include "Runtime/LevelZero/Description.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::detail;
using namespace gpuatomic::detail::ze;

namespace {
/// `ze_device_ip_version_ext_t`, which Debian's header is too old for.
struct IPVersion {
  ze_structure_type_t stype = ze_structure_type_t(0x1000f);
  const void *pNext = nullptr;
  uint32_t version = 0;
};

/// The driver's answers, as it gives them.
struct Report {
  ze_api_version_t apiVersion = ZE_API_VERSION_1_0;
  std::vector<ze_driver_extension_properties_t> extensions;
  ze_device_properties_t device;
  /// Zero without the extension.
  IPVersion ip;
  ze_device_compute_properties_t compute;
  ze_device_module_properties_t module;
  /// All zero without the extension.
  ze_float_atomic_ext_properties_t floatAtomics;
  ze_device_memory_access_properties_t access;
  std::vector<ze_device_memory_properties_t> memories;
  std::vector<ze_command_queue_group_properties_t> queueGroups;

  bool hasExtension(StringRef name) const {
    return any_of(extensions, [&](const auto &extension) {
      return name == extension.name;
    });
  }
  bool isIntelGPU() const {
    return device.type == ZE_DEVICE_TYPE_GPU && device.vendorId == 0x8086;
  }
};
} // namespace

static Error query(const PhysicalDevice &device, Report &report) {
  const ze::Api &api = device.api;
  const char *action = "query the device";
  if (Error error = check(
          api.zeDriverGetApiVersion(device.driver, &report.apiVersion), action))
    return error;
  if (Error error = queryList(report.extensions, action,
                              [&](uint32_t *count, auto items) {
                                return api.zeDriverGetExtensionProperties(
                                    device.driver, count, items);
                              }))
    return error;

  report.device = makeStruct<ze_device_properties_t>(
      report.apiVersion >= ZE_API_VERSION_1_2
          ? ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2
          : ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES);
  report.compute = makeStruct<ze_device_compute_properties_t>(
      ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES);
  report.module = makeStruct<ze_device_module_properties_t>(
      ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES);
  report.floatAtomics = makeStruct<ze_float_atomic_ext_properties_t>(
      ZE_STRUCTURE_TYPE_FLOAT_ATOMIC_EXT_PROPERTIES);
  report.access = makeStruct<ze_device_memory_access_properties_t>(
      ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES);
  if (report.hasExtension(ZE_FLOAT_ATOMICS_EXT_NAME))
    report.module.pNext = &report.floatAtomics;
  if (report.hasExtension("ZE_extension_device_ip_version"))
    report.device.pNext = &report.ip;
  for (ze_result_t result :
       {api.zeDeviceGetProperties(device.handle, &report.device),
        api.zeDeviceGetComputeProperties(device.handle, &report.compute),
        api.zeDeviceGetModuleProperties(device.handle, &report.module),
        api.zeDeviceGetMemoryAccessProperties(device.handle, &report.access)})
    if (Error error = check(result, action))
      return error;

  if (Error error = queryList(
          report.memories, action,
          [&](uint32_t *count, auto items) {
            return api.zeDeviceGetMemoryProperties(device.handle, count, items);
          },
          makeStruct<ze_device_memory_properties_t>(
              ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES)))
    return error;
  return queryList(
      report.queueGroups, action,
      [&](uint32_t *count, auto items) {
        return api.zeDeviceGetCommandQueueGroupProperties(device.handle, count,
                                                          items);
      },
      makeStruct<ze_command_queue_group_properties_t>(
          ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES));
}

static void addFloatType(Target &target, Scalar type,
                         ze_device_fp_flags_t arithmetic,
                         ze_device_fp_atomic_ext_flags_t atomics) {
  bool keepsSubnormals = arithmetic & ZE_DEVICE_FP_FLAG_DENORM;
  if (keepsSubnormals)
    target.keepsSubnormals.insert(type);
  if (arithmetic & ZE_DEVICE_FP_FLAG_INF_NAN)
    target.keepsSpecialValues.insert(type);

  using Operation = Instruction::Operation;
  auto add = [&](ze_device_fp_atomic_ext_flag_t flag, Operation operation,
                 Memory memory) {
    if (!(atomics & flag))
      return;
    Instruction instruction{operation, type, memory};
    target.atomics[instruction] = Support::Native;
    if (operation == Operation::Add && !keepsSubnormals)
      target.flushingAtomics.insert(instruction);
  };
  add(ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_ADD, Operation::Add, Memory::Global);
  add(ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_ADD, Operation::Add,
      Memory::Workgroup);
  add(ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_MIN_MAX, Operation::MinMax,
      Memory::Global);
  add(ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_MIN_MAX, Operation::MinMax,
      Memory::Workgroup);
}

/// The preset nearest to an Intel GPU, for a driver too old to give a version.
static StringRef getPresetByPCIId(uint32_t deviceId) {
  // Skylake to Elkhart Lake, then Tiger, Rocket, Alder and Raptor Lake and DG1.
  static constexpr uint32_t lowPower[] = {0x19, 0x59, 0x3e, 0x9b, 0x5a,
                                          0x31, 0x8a, 0x45, 0x4e, 0x9a,
                                          0x4c, 0x46, 0xa7, 0x49};
  uint32_t family = deviceId >> 8;
  if (is_contained(lowPower, family))
    return "intel-xe-lp";
  if (family == 0x4f || family == 0x56)
    return "intel-xe-hpg";
  return family == 0x7d ? "intel-xe-lpg" : "intel-xe-hpc";
}

/// The newest preset that is no newer than an Intel GPU.
static StringRef getNearestPreset(const Report &report) {
  if (report.ip.version == 0)
    return getPresetByPCIId(report.device.deviceId);
  // The architecture times 100, plus the release.
  static constexpr std::pair<unsigned, StringRef> firstVersions[] = {
      {3500, "intel-xe3p"},   {3000, "intel-xe3"},    {2000, "intel-xe2"},
      {1270, "intel-xe-lpg"}, {1260, "intel-xe-hpc"}, {1250, "intel-xe-hpg"},
      {0, "intel-xe-lp"}};
  unsigned version =
      (report.ip.version >> 22) * 100 + (report.ip.version >> 14 & 0xff);
  return find_if(firstVersions,
                 [&](const auto &it) { return it.first <= version; })
      ->second;
}

/// Intel's driver reports an instruction alike whether the hardware has it, its
/// compiler writes a loop or a lock for it, or that loop is unsound. The
/// presets know which.
static void gradeIntelAtomics(Target &target, const Report &report) {
  Target preset = cantFail(getPreset(getNearestPreset(report)));
  target.fencesOnlyDevice = preset.fencesOnlyDevice;
  // There is no flag for these. They came with the f16 add.
  bool hasNarrow =
      target.has({Instruction::Operation::Add, Scalar::F16, Memory::Global});
  auto reported = std::exchange(target.atomics, {});
  for (const auto &[instruction, support] : preset.atomics) {
    bool hasNoFlag =
        is_contained({Scalar::BF16, Scalar::I16}, instruction.type);
    if (hasNoFlag ? hasNarrow : reported.count(instruction))
      target.atomics[instruction] = support;
  }
  target.flushingAtomics.merge(preset.flushingAtomics);
}

static SubgroupFeatures getSubgroupFeatures(const Report &report,
                                            unsigned version) {
  SubgroupFeatures features;
  for (uint32_t size : ArrayRef(report.compute.subGroupSizes)
                           .take_front(report.compute.numSubGroupSizes)) {
    features.minSize =
        features.minSize ? std::min(features.minSize, size) : size;
    features.maxSize = std::max(features.maxSize, size);
  }
  // Intel's GPU compiler has the non-uniform operations, but its Level Zero
  // driver does not list the extension. SPIR-V has them from 1.3.
  bool hasOperations =
      (report.hasExtension(ZE_SUBGROUPS_EXT_NAME) || report.isIntelGPU()) &&
      features.maxSize > 0 && version >= 13;
  features.vote = features.ballot = hasOperations;
  features.shuffle = features.arithmetic = hasOperations;
  return features;
}

static Target getTarget(const Report &report) {
  const ze_device_module_properties_t &module = report.module;
  Target target;
  target.name = StringRef(report.device.name).trim().str();
  target.api = gpuatomic::Api::LevelZero;
  uint32_t version =
      std::min<uint32_t>(module.spirvVersionSupported, ZE_MAKE_VERSION(1, 6));
  target.version = ZE_MAJOR_VERSION(version) * 10 + ZE_MINOR_VERSION(version);
  target.isCPU = report.device.type == ZE_DEVICE_TYPE_CPU;
  target.hasF16 = module.flags & ZE_DEVICE_MODULE_FLAG_FP16;
  target.hasF64 = module.flags & ZE_DEVICE_MODULE_FLAG_FP64;

  if (module.flags & ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS)
    for (Memory memory : {Memory::Global, Memory::Workgroup})
      target.atomics[{Instruction::Operation::Int64, Scalar::I64, memory}] =
          Support::Native;
  addFloatType(target, Scalar::F16, module.fp16flags,
               report.floatAtomics.fp16Flags);
  addFloatType(target, Scalar::F32, module.fp32flags,
               report.floatAtomics.fp32Flags);
  addFloatType(target, Scalar::F64, module.fp64flags,
               report.floatAtomics.fp64Flags);
  if (report.isIntelGPU())
    gradeIntelAtomics(target, report);

  target.subgroup = getSubgroupFeatures(report, target.version);
  target.workgroupMemoryBytes = report.compute.maxSharedLocalMemory;
  target.maxWorkgroupSize = report.compute.maxTotalGroupSize;
  target.argumentBytes = module.maxArgumentsSize;
  target.sanitize();
  return target;
}

static DeviceLimits getLimits(const Report &report) {
  const ze_device_compute_properties_t &compute = report.compute;
  DeviceLimits limits;
  limits.maxGrid = {compute.maxGroupCountX, compute.maxGroupCountY,
                    compute.maxGroupCountZ};
  limits.maxBlock = {compute.maxGroupSizeX, compute.maxGroupSizeY,
                     compute.maxGroupSizeZ};
  limits.maxAllocationBytes = report.device.maxMemAllocSize;
  // Device memory is taken from ordinal 0 only.
  limits.memoryBytes = report.memories.empty()
                           ? limits.maxAllocationBytes
                           : report.memories.front().totalSize;
  if (report.hasExtension(ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME))
    limits.maxAllocationBytes =
        std::max(limits.maxAllocationBytes, limits.memoryBytes);
  limits.units = std::max<uint64_t>(1, uint64_t{report.device.numSlices} *
                                           report.device.numSubslicesPerSlice);
  return limits;
}

static Timer getTimer(const Report &report) {
  Timer timer;
  // From version 1.2 the resolution is a frequency; before, nanoseconds.
  double resolution = std::max<double>(1, report.device.timerResolution);
  timer.ticksPerSecond =
      report.apiVersion >= ZE_API_VERSION_1_2 ? resolution : 1e9 / resolution;
  if (uint32_t bits = report.device.kernelTimestampValidBits; bits > 0)
    timer.validBits = std::min(bits, 64u);
  return timer;
}

static std::string getBuildFlags(const Report &report) {
  // Without this, Intel's compiler may address a buffer by an unsigned 32-bit
  // offset from the argument, which suits neither large buffers nor the masked
  // word that starts before a view.
  std::string flags = "-ze-opt-greater-than-4GB-buffer-required";
  // MLIR's division and square root are correctly rounded. Intel's compiler
  // emulates that on the chips for which its driver does not list it.
  if (report.isIntelGPU() ||
      (report.module.fp32flags & ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT))
    flags += " -cl-fp32-correctly-rounded-divide-sqrt";
  return flags;
}

Expected<Description> ze::describe(const PhysicalDevice &device) {
  Report report;
  if (Error error = query(device, report))
    return error;
  auto group = find_if(report.queueGroups, [](const auto &group) {
    return group.flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE;
  });
  if (group == report.queueGroups.end() ||
      report.module.spirvVersionSupported == 0)
    return createStringError(Twine(report.device.name) +
                             " cannot run SPIR-V kernels");
  // Intel's driver hands a kernel its global size in 32 bits, unchecked.
  uint64_t maxThreads = report.isIntelGPU() ? UINT32_MAX : UINT64_MAX;
  return Description{
      getTarget(report),
      getLimits(report),
      getTimer(report),
      report.access,
      static_cast<uint32_t>(group - report.queueGroups.begin()),
      getBuildFlags(report),
      maxThreads,
      report.hasExtension(ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME)};
}
