//===- Report.cpp - What the CPU driver says of its device ----------------===//

#include "Report.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace gpuatomic::cpu;

static constexpr ze_device_fp_atomic_ext_flags_t atomicAdd =
    ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_ADD |
    ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_ADD;
static constexpr ze_device_fp_atomic_ext_flags_t atomicMinMax =
    ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_MIN_MAX |
    ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_MIN_MAX;
static constexpr ze_device_fp_atomic_ext_flags_t atomicLocal =
    ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_LOAD_STORE |
    ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_ADD |
    ZE_DEVICE_FP_ATOMIC_EXT_FLAG_LOCAL_MIN_MAX;

template <size_t Size>
static void setName(char (&name)[Size], StringRef text) {
  *copy(text.take_front(Size - 1), name) = 0;
}

void Report::readDevice(const OpenCL &cl) {
  device.type = ZE_DEVICE_TYPE_CPU;
  device.vendorId = cl.get<cl_uint>(CL_DEVICE_VENDOR_ID);
  device.flags = ZE_DEVICE_PROPERTY_FLAG_INTEGRATED;
  device.coreClockRate = cl.get<cl_uint>(CL_DEVICE_MAX_CLOCK_FREQUENCY);
  device.maxMemAllocSize = cl.get<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  device.maxHardwareContexts = 1;
  device.numThreadsPerEU = device.numEUsPerSubslice = device.numSlices = 1;
  device.numSubslicesPerSlice = cl.get<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS);
  device.physicalEUSimdWidth =
      cl.get<cl_uint>(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
  device.timerResolution = 1'000'000'000;
  device.timestampValidBits = device.kernelTimestampValidBits = 64;
  setName(device.name,
          (cl.getString(CL_DEVICE_NAME) + " (" + cl.title + ")").str());

  memory.totalSize = cl.get<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE);
  setName(memory.name, "host");
  // Every kind of allocation is the process's own memory.
  access.hostAllocCapabilities = access.deviceAllocCapabilities =
      access.sharedSingleDeviceAllocCapabilities =
          ZE_MEMORY_ACCESS_CAP_FLAG_RW | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC;
}

void Report::readCompute(const OpenCL &cl) {
  compute.maxTotalGroupSize = cl.get<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE);
  auto sizes = cl.get<std::array<size_t, 3>>(CL_DEVICE_MAX_WORK_ITEM_SIZES);
  compute.maxGroupSizeX = sizes[0];
  compute.maxGroupSizeY = sizes[1];
  compute.maxGroupSizeZ = sizes[2];
  compute.maxGroupCountX = compute.maxGroupCountY = compute.maxGroupCountZ =
      INT32_MAX;
  compute.maxSharedLocalMemory = cl.get<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE);

  // Level Zero has one extension for what OpenCL has in six.
  hasSubgroups =
      all_of(ArrayRef<StringRef>{"non_uniform_vote", "ballot", "shuffle",
                                 "shuffle_relative", "non_uniform_arithmetic",
                                 "clustered_reduce"},
             [&](StringRef name) {
               return cl.hasExtension(("cl_khr_subgroup_" + name).str());
             });
  if (hasSubgroups)
    for (size_t size : cl.getList<size_t>(CL_DEVICE_SUB_GROUP_SIZES_INTEL))
      if (compute.numSubGroupSizes < ZE_SUBGROUPSIZE_COUNT)
        compute.subGroupSizes[compute.numSubGroupSizes++] = size;
}

static ze_device_fp_flags_t getFloatFlags(const OpenCL &cl,
                                          cl_device_info property) {
  static constexpr std::pair<cl_device_fp_config, ze_device_fp_flag_t> flags[] =
      {{CL_FP_DENORM, ZE_DEVICE_FP_FLAG_DENORM},
       {CL_FP_INF_NAN, ZE_DEVICE_FP_FLAG_INF_NAN},
       {CL_FP_ROUND_TO_NEAREST, ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST},
       {CL_FP_ROUND_TO_ZERO, ZE_DEVICE_FP_FLAG_ROUND_TO_ZERO},
       {CL_FP_ROUND_TO_INF, ZE_DEVICE_FP_FLAG_ROUND_TO_INF},
       {CL_FP_FMA, ZE_DEVICE_FP_FLAG_FMA},
       {CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT,
        ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT}};
  auto config = cl.get<cl_device_fp_config>(property);
  ze_device_fp_flags_t result = 0;
  for (auto [from, to] : flags)
    if (config & from)
      result |= to;
  return result;
}

void Report::readModule(const OpenCL &cl) {
  std::string versions = cl.getString(CL_DEVICE_IL_VERSION);
  for (StringRef version : split(versions, ' '))
    if (unsigned minor = 0;
        version.consume_front("SPIR-V_1.") && !version.getAsInteger(10, minor))
      module.spirvVersionSupported = std::max<uint32_t>(
          module.spirvVersionSupported, ZE_MAKE_VERSION(1, minor));

  module.maxArgumentsSize = cl.get<size_t>(CL_DEVICE_MAX_PARAMETER_SIZE);
  module.printfBufferSize = cl.get<size_t>(CL_DEVICE_PRINTF_BUFFER_SIZE);
  module.fp32flags = getFloatFlags(cl, CL_DEVICE_SINGLE_FP_CONFIG);
  if (cl.hasExtension("cl_khr_fp16")) {
    module.flags |= ZE_DEVICE_MODULE_FLAG_FP16;
    module.fp16flags = getFloatFlags(cl, CL_DEVICE_HALF_FP_CONFIG);
  }
  if (cl.hasExtension("cl_khr_fp64")) {
    module.flags |= ZE_DEVICE_MODULE_FLAG_FP64;
    module.fp64flags = getFloatFlags(cl, CL_DEVICE_DOUBLE_FP_CONFIG);
  }
  if (cl.hasExtension("cl_khr_int64_base_atomics") &&
      cl.hasExtension("cl_khr_int64_extended_atomics"))
    module.flags |= ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS;

  // The two APIs give these bits the same places.
  hasFloatAtomics = cl.hasExtension("cl_ext_float_atomics");
  floatAtomics.fp16Flags =
      cl.get<cl_bitfield>(CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT);
  floatAtomics.fp32Flags =
      cl.get<cl_bitfield>(CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT);
  floatAtomics.fp64Flags =
      cl.get<cl_bitfield>(CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT);
}

/// Subgroup sizes stay as they are, since kernels depend on the true ones.
void Report::imitateIrisXe() {
  device.type = ZE_DEVICE_TYPE_GPU;
  device.vendorId = 0x8086;
  device.deviceId = 0x9a49;
  device.timerResolution = 19'200'000;
  device.timestampValidBits = 36;
  device.kernelTimestampValidBits = 32;
  setName(device.name, "Iris Xe imitated on " + std::string(device.name));

  for (uint32_t *size : {&compute.maxTotalGroupSize, &compute.maxGroupSizeX,
                         &compute.maxGroupSizeY, &compute.maxGroupSizeZ})
    *size = std::min(*size, 512u);
  compute.maxSharedLocalMemory = std::min(compute.maxSharedLocalMemory, 65536u);

  // Its f64 atomics stay in the report, though it has no f64.
  module.flags &= ~ZE_DEVICE_MODULE_FLAG_FP64;
  module.fp64flags = 0;
  floatAtomics.fp16Flags &= ~atomicAdd;
}

void Report::hide(const Settings &settings) {
  hasFloatAtomics &= !settings.hides("float-atomics");
  for (ze_device_fp_atomic_ext_flags_t *flags :
       {&floatAtomics.fp16Flags, &floatAtomics.fp32Flags,
        &floatAtomics.fp64Flags}) {
    if (!hasFloatAtomics)
      *flags = 0;
    if (settings.hides("local-float-atomics"))
      *flags &= ~atomicLocal;
  }
  if (settings.hides("int64-atomics"))
    module.flags &= ~ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS;
  if (settings.hides("fp16")) {
    module.flags &= ~ZE_DEVICE_MODULE_FLAG_FP16;
    module.fp16flags = 0;
  }
  if (settings.hides("fp64")) {
    module.flags &= ~ZE_DEVICE_MODULE_FLAG_FP64;
    module.fp64flags = 0;
  }
  if (settings.hides("subgroups")) {
    hasSubgroups = false;
    compute.numSubGroupSizes = 0;
  }
  if (settings.hides("host-atomics"))
    access.hostAllocCapabilities = ZE_MEMORY_ACCESS_CAP_FLAG_RW;
  if (settings.hides("shared-atomics"))
    access.sharedSingleDeviceAllocCapabilities = ZE_MEMORY_ACCESS_CAP_FLAG_RW;
}

Report::Report(const OpenCL &cl, const Settings &settings) {
  readDevice(cl);
  readCompute(cl);
  readModule(cl);
  if (settings.isIrisXe)
    imitateIrisXe();
  hide(settings);

  auto addExtension = [&](StringRef name) {
    setName(extensions.emplace_back().name, name);
    extensions.back().version = ZE_MAKE_VERSION(1, 0);
  };
  if (hasFloatAtomics)
    addExtension(ZE_FLOAT_ATOMICS_EXT_NAME);
  // Intel's GPU driver has the operations without listing them.
  if (hasSubgroups && !settings.isIrisXe)
    addExtension(ZE_SUBGROUPS_EXT_NAME);
}

/// The name of a SPIR-V capability if the device lacks it, else nothing.
StringRef Report::findMissing(spv::Capability capability) const {
#define NEED(name, has)                                                        \
  case spv::Capability::name:                                                  \
    return (has) ? "" : #name
  switch (capability) {
    NEED(Float16, module.flags & ZE_DEVICE_MODULE_FLAG_FP16);
    NEED(Float64, module.flags & ZE_DEVICE_MODULE_FLAG_FP64);
    NEED(Int64Atomics, module.flags & ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS);
    NEED(GroupNonUniformVote, hasSubgroups);
    NEED(GroupNonUniformArithmetic, hasSubgroups);
    NEED(GroupNonUniformBallot, hasSubgroups);
    NEED(GroupNonUniformShuffle, hasSubgroups);
    NEED(AtomicFloat16AddEXT, floatAtomics.fp16Flags & atomicAdd);
    NEED(AtomicFloat32AddEXT, floatAtomics.fp32Flags & atomicAdd);
    NEED(AtomicFloat64AddEXT, floatAtomics.fp64Flags & atomicAdd);
    NEED(AtomicFloat16MinMaxEXT, floatAtomics.fp16Flags & atomicMinMax);
    NEED(AtomicFloat32MinMaxEXT, floatAtomics.fp32Flags & atomicMinMax);
    NEED(AtomicFloat64MinMaxEXT, floatAtomics.fp64Flags & atomicMinMax);
  default:
    return "";
  }
#undef NEED
}

Error Report::checkModule(const detail::SPIRVModule &spirv) const {
  if (spirv.getMinorVersion() > ZE_MINOR_VERSION(module.spirvVersionSupported))
    return createStringError("the module's SPIR-V version is too new");
  for (const detail::SPIRVInstruction &instruction : spirv.instructions) {
    if (instruction.getOp() != spv::Op::OpCapability)
      continue;
    StringRef name = findMissing(static_cast<spv::Capability>(instruction[1]));
    if (!name.empty())
      return createStringError("the device lacks the capability " + name);
  }
  return Error::success();
}
