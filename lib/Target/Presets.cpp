//===- Presets.cpp - The targets that have a name -------------------------===//

#include "Support/Error.h"
#include "Support/Text.h"
#include "Target/Instructions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;
using namespace gpuatomic;
using Operation = Instruction::Operation;

static Target getLevelZero() {
  Target target;
  target.keepsSpecialValues = {Scalar::F32};
  return target;
}

static Target getVulkan() {
  Target target;
  target.api = Api::Vulkan;
  target.version = 15;
  target.hasSystemScope = false;
  target.hasSeqCst = false;
  target.hasGenericPointers = false;
  target.argumentBytes = 128;
  return target;
}

static void provide(Target &target, Operation operation, Scalar type,
                    Support global, Support workgroup) {
  target.atomics[{operation, type, Memory::Global}] = global;
  target.atomics[{operation, type, Memory::Workgroup}] = workgroup;
}

// Intel's driver also reports the f16 minimum and maximum on Xe-LP, the f64
// ones, and the f64 add in workgroup memory. Its compiler emulates the first
// two with a comparison that stores a NaN operand, and the last under a lock
// that other atomics on the cell ignore, so the presets leave them out. It
// promises nothing about subnormals in the memory unit's adder.

static void provideFlushingAdd(Target &target, Scalar type, Memory memory) {
  target.atomics[{Operation::Add, type, memory}] = Support::Native;
  target.flushingAtomics.insert({Operation::Add, type, memory});
}

static void provideF64(Target &target) {
  target.hasF64 = true;
  target.keepsSubnormals.insert(Scalar::F64);
  target.keepsSpecialValues.insert(Scalar::F64);
}

static Target getXeLP() {
  Target target;
  target.version = 15;
  target.fencesOnlyDevice = true;
  target.hasF16 = true;
  target.keepsSubnormals =
      target.keepsSpecialValues = {Scalar::F16, Scalar::F32};
  provide(target, Operation::Int64, Scalar::I64, Support::Native,
          Support::DriverLock);
  provide(target, Operation::Add, Scalar::F32, Support::DriverLoop,
          Support::DriverLoop);
  provide(target, Operation::MinMax, Scalar::F32, Support::Native,
          Support::Native);
  target.subgroup = {
      /*maxSize=*/32,   /*vote=*/true,       /*ballot=*/true,
      /*shuffle=*/true, /*arithmetic=*/true, /*match=*/false};
  target.subgroup.minSize = 8;
  target.workgroupMemoryBytes = 64 * 1024;
  target.maxWorkgroupSize = 512;
  target.argumentBytes = 2048;
  return target;
}

static Target getXeHPG() {
  Target target = getXeLP();
  provideFlushingAdd(target, Scalar::F32, Memory::Global);
  provide(target, Operation::MinMax, Scalar::F16, Support::Native,
          Support::Native);
  target.maxWorkgroupSize = 1024;
  return target;
}

static Target getXeLPG() {
  Target target = getXeHPG();
  provideF64(target);
  target.atomics[{Operation::Add, Scalar::F64, Memory::Global}] =
      Support::DriverLoop;
  return target;
}

/// Xe2 and Xe3 have the same atomics and limits.
static Target getXeHPC() {
  Target target = getXeHPG();
  provideF64(target);
  provide(target, Operation::Int64, Scalar::I64, Support::Native,
          Support::DriverLoop);
  provideFlushingAdd(target, Scalar::F64, Memory::Global);
  target.subgroup.minSize = 16;
  target.workgroupMemoryBytes = 128 * 1024;
  return target;
}

static Target getXe3P() {
  Target target = getXeHPC();
  for (Scalar type : {Scalar::F16, Scalar::BF16, Scalar::F32})
    for (Memory memory : {Memory::Global, Memory::Workgroup})
      provideFlushingAdd(target, type, memory);
  provide(target, Operation::MinMax, Scalar::BF16, Support::Native,
          Support::Native);
  provide(target, Operation::CompareExchange, Scalar::I16, Support::Native,
          Support::Native);
  target.workgroupMemoryBytes = 192 * 1024;
  return target;
}

/// The number in a name such as `sm_90` or `SM90a`, or 0.
static unsigned parseSM(StringRef name) {
  unsigned sm = 0;
  if (name.consume_front_insensitive("sm"))
    name.ltrim("_-").take_while(isDigit).getAsInteger(10, sm);
  return sm;
}

/// The shared memory that a block can opt in to, in KiB.
static unsigned getOptInKiB(unsigned sm) {
  if (is_contained({90U, 100U, 103U}, sm))
    return 227;
  if (sm == 80 || sm == 87)
    return 163;
  return sm >= 86 ? 99 : sm == 75 ? 64 : sm >= 70 ? 96 : 0;
}

Target gpuatomic::getCUDATarget(unsigned sm) {
  Target target;
  target.api = Api::CUDA;
  for (StringRef preset : getPresetNames())
    if (parseSM(preset) <= sm)
      target.version = parseSM(preset);
  target.name = "sm_" + std::to_string(target.version);
  target.hasF16 = target.hasF64 = true;
  target.keepsSubnormals = target.keepsSpecialValues = {
      Scalar::F16, Scalar::BF16, Scalar::F32, Scalar::F64};
  for (const Instruction &instruction :
       detail::getInstructions(Api::CUDA, sm)) {
    bool isAdd = instruction.operation == Operation::Add;
    bool isGlobal = instruction.memory == Memory::Global;
    bool isLoop =
        !isGlobal && (isAdd || instruction.operation == Operation::Int64);
    target.atomics[instruction] =
        isLoop ? Support::DriverLoop : Support::Native;
    if (isAdd && isGlobal && instruction.type == Scalar::F32)
      target.flushingAtomics.insert(instruction);
  }
  // NVIDIA's guide denies system-wide atomics to Tegra chips before sm_72.
  target.hasSystemScope = target.version != 62;
  target.hasOrderedAtomics = sm >= 70;
  target.subgroup = {
      /*maxSize=*/32,   /*vote=*/true,        /*ballot=*/true,
      /*shuffle=*/true, /*arithmetic=*/false, /*match=*/sm >= 70};
  target.workgroupMemoryBytes = 48 * 1024;
  target.launchMemoryBytes = getOptInKiB(target.version) * 1024;
  // The chips of other versions differ too much among themselves.
  target.cacheBytes = target.version == 90 ? 50 << 20 : 0;
  target.maxWorkgroupSize = 1024;
  target.argumentBytes = 4096;
  return target;
}

ArrayRef<StringRef> gpuatomic::getPresetNames() {
  static constexpr StringRef names[] = {
      "level-zero",   "vulkan",       "intel-xe-lp", "intel-xe-hpg",
      "intel-xe-lpg", "intel-xe-hpc", "intel-xe2",   "intel-xe3",
      "intel-xe3p",   "sm_60",        "sm_61",       "sm_62",
      "sm_70",        "sm_72",        "sm_75",       "sm_80",
      "sm_86",        "sm_87",        "sm_89",       "sm_90",
      "sm_90a",       "sm_100",       "sm_103",      "sm_120"};
  return names;
}

static Error explainUnknown(StringRef name) {
  std::string message = "unknown target " + quote(name);
  unsigned sm = parseSM(name);
  if (sm >= 90)
    return makeError(message + "; use " + quote(getCUDATarget(sm).name) +
                     ", whose code also runs on newer GPUs");
  if (sm > 0 && sm < 60)
    return makeError(message + "; the oldest NVIDIA target is 'sm_60'");
  return makeError(message + suggest(name, getPresetNames()));
}

Expected<Target> gpuatomic::getPreset(StringRef name) {
  std::optional<StringRef> preset = findSameName(name, getPresetNames());
  if (!preset)
    return explainUnknown(name);
  if (unsigned sm = parseSM(*preset)) {
    Target target = getCUDATarget(sm);
    target.name = preset->str();
    target.isChipSpecific = preset->ends_with("a");
    return target;
  }
  Target target =
      StringSwitch<Target (*)()>(*preset)
          .Case("vulkan", getVulkan)
          .Case("intel-xe-lp", getXeLP)
          .Case("intel-xe-hpg", getXeHPG)
          .Case("intel-xe-lpg", getXeLPG)
          .Cases({"intel-xe-hpc", "intel-xe2", "intel-xe3"}, getXeHPC)
          .Case("intel-xe3p", getXe3P)
          .Default(getLevelZero)();
  target.name = preset->str();
  return target;
}
