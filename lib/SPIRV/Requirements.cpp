//===- Requirements.cpp - The version, capabilities and extensions --------===//
//
// Serialisers declare too much, too little or the wrong thing, and SPIRV-Tools
// accepts some of that: an f64 atomic add under the f32 capability, for one.
// So all three are derived from the instructions.
//
//===----------------------------------------------------------------------===//

#include "SPIRV/Rewrites.h"
#include "SPIRV/Tools.h"
#include "Support/Error.h"

#include <set>

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::binary;
using spv::Capability;
using spv::Op;
using spv::StorageClass;

namespace {

/// A capability that is declared if and only if the module uses it.
struct DerivedCapability {
  Capability capability;
  /// The first version that has it, with the extension if there is one.
  unsigned version = 10;
  StringLiteral extension = "";
};

/// A set of the narrow scalar types.
enum NarrowTypes : uint8_t { HasI8 = 1, HasI16 = 2, HasF16 = 4 };

/// Collects what a module's instructions need.
class Requirements {
public:
  explicit Requirements(const Module &module);

  std::set<Capability> capabilities;
  unsigned version = 10;
  /// What needs `version`, for the message.
  std::string versionReason;

private:
  void need(Capability capability) { capabilities.insert(capability); }
  void needVersion(unsigned wanted, const Inst &inst);

  void visit(const Inst &inst);
  void visitScope(std::optional<uint64_t> scope);
  void visitMemoryModel(const Inst &inst);
  void visitExecutionMode(const Inst &inst);
  void visitDecoration(const Inst &inst);
  void visitType(const Inst &inst);
  void visitPointerType(StorageClass storage, Id pointee);
  void visitAtomic(const Inst &inst);
  void visitSubgroupOp(const Inst &inst);
  /// The version for the forms that later versions added to an instruction.
  unsigned getVersionOfForm(const Inst &inst) const;

  const Module &module;
  Definitions definitions;
  /// The narrow types that each type holds by value.
  DenseMap<Id, uint8_t> narrowTypes;
};

} // namespace

static constexpr StringLiteral floatAdd = "SPV_EXT_shader_atomic_float_add";
static constexpr StringLiteral floatMinMax =
    "SPV_EXT_shader_atomic_float_min_max";
static constexpr StringLiteral narrowAtomics = "SPV_INTEL_16bit_atomics";

static constexpr DerivedCapability derivedCapabilities[] = {
    {Capability::Shader},
    {Capability::Kernel},
    {Capability::Addresses},
    {Capability::Linkage},
    {Capability::GenericPointer},
    {Capability::Matrix},
    {Capability::Vector16},
    {Capability::Int8},
    {Capability::Int16},
    {Capability::Int64},
    {Capability::Int64Atomics},
    {Capability::Float16Buffer},
    {Capability::Float16},
    {Capability::Float64},
    {Capability::Groups},
    {Capability::GroupNonUniform, 13},
    {Capability::GroupNonUniformVote, 13},
    {Capability::GroupNonUniformBallot, 13},
    {Capability::GroupNonUniformShuffle, 13},
    {Capability::GroupNonUniformShuffleRelative, 13},
    {Capability::GroupNonUniformArithmetic, 13},
    {Capability::GroupNonUniformClustered, 13},
    {Capability::GroupNonUniformQuad, 13},
    {Capability::StorageBuffer16BitAccess, 13},
    {Capability::UniformAndStorageBuffer16BitAccess, 13},
    {Capability::StoragePushConstant16, 13},
    {Capability::DenormPreserve, 14},
    {Capability::SignedZeroInfNanPreserve, 14},
    {Capability::RoundingModeRTE, 14},
    {Capability::StorageBuffer8BitAccess, 15},
    {Capability::UniformAndStorageBuffer8BitAccess, 15},
    {Capability::StoragePushConstant8, 15},
    {Capability::VulkanMemoryModel, 15},
    {Capability::VulkanMemoryModelDeviceScope, 15},
    {Capability::PhysicalStorageBufferAddresses, 15},
    {Capability::AtomicFloat16AddEXT, 10, "SPV_EXT_shader_atomic_float16_add"},
    // The opcode itself comes from the extension for the wider types.
    {Capability::AtomicFloat16AddEXT, 10, floatAdd},
    {Capability::AtomicFloat32AddEXT, 10, floatAdd},
    {Capability::AtomicFloat64AddEXT, 10, floatAdd},
    {halfVectorAtomics, 10, "SPV_NV_shader_atomic_fp16_vector"},
    {halfVectorAtomics, 10, floatAdd},
    {Capability::AtomicFloat16MinMaxEXT, 10, floatMinMax},
    {Capability::AtomicFloat32MinMaxEXT, 10, floatMinMax},
    {Capability::AtomicFloat64MinMaxEXT, 10, floatMinMax},
    {bfloat16Type, 10, "SPV_KHR_bfloat16"},
    {bfloat16Add, 10, narrowAtomics},
    {bfloat16Add, 10, floatAdd},
    {bfloat16MinMax, 10, narrowAtomics},
    {bfloat16MinMax, 10, floatMinMax},
    {int16Exchange, 10, narrowAtomics},
    {int16Atomics, 10, narrowAtomics},
};

/// The extensions that the version stands in for.
static constexpr StringLiteral coreExtensions[] = {
    "SPV_EXT_physical_storage_buffer",
    "SPV_KHR_16bit_storage",
    "SPV_KHR_8bit_storage",
    "SPV_KHR_float_controls",
    "SPV_KHR_no_integer_wrap_decoration",
    "SPV_KHR_physical_storage_buffer",
    "SPV_KHR_storage_buffer_storage_class",
    "SPV_KHR_vulkan_memory_model",
};

Requirements::Requirements(const Module &module)
    : module(module), definitions(module) {
  module.forEach([&](const Inst &inst) { visit(inst); });
  if (module.entryPoints.empty())
    need(Capability::Linkage);
  if (capabilities.count(Capability::Float16))
    capabilities.erase(Capability::Float16Buffer);

  for (const DerivedCapability &derived : derivedCapabilities) {
    if (derived.version > version && capabilities.count(derived.capability)) {
      version = derived.version;
      versionReason = getName(derived.capability);
    }
  }
}

void Requirements::needVersion(unsigned wanted, const Inst &inst) {
  if (wanted <= version)
    return;
  version = wanted;
  versionReason = getName(inst.opcode);
}

void Requirements::visit(const Inst &inst) {
  needVersion(getVersionOfForm(inst), inst);
  if (narrowTypes.lookup(inst.type) & HasF16)
    need(Capability::Float16);
  for (const Operand &operand : inst.operands)
    if (operand.kind == Operand::Kind::Scope)
      visitScope(definitions.getConstant(operand.word));

  if (inst.opcode == Op::OpMemoryModel)
    visitMemoryModel(inst);
  else if (inst.opcode == Op::OpExecutionMode)
    visitExecutionMode(inst);
  else if (inst.opcode == Op::OpDecorate)
    visitDecoration(inst);
  else if (inst.isBetween(Op::OpTypeVoid, Op::OpTypePointer))
    visitType(inst);
  else if (inst.isAtomic())
    visitAtomic(inst);
  else if (inst.isBetween(Op::OpGroupAll, Op::OpGroupSMax))
    need(Capability::Groups);
  else if (inst.isBetween(Op::OpGroupNonUniformElect,
                          Op::OpGroupNonUniformQuadSwap))
    visitSubgroupOp(inst);
}

unsigned Requirements::getVersionOfForm(const Inst &inst) const {
  switch (inst.opcode) {
  case Op::OpSizeOf:
  case Op::OpModuleProcessed:
    return 11;
  case Op::OpDecorateId:
  case Op::OpExecutionModeId:
    return 12;
  case Op::OpCopyLogical:
  case Op::OpPtrEqual:
  case Op::OpPtrNotEqual:
  case Op::OpPtrDiff:
    return 14;
  case Op::OpSelect: {
    // Before 1.4 a scalar condition selects only scalars and pointers.
    Op result = definitions[inst.type].opcode;
    bool isComposite = is_contained(
        {Op::OpTypeVector, Op::OpTypeArray, Op::OpTypeStruct}, result);
    Op condition = definitions.getTypeOf(inst.get(0)).opcode;
    return isComposite && condition == Op::OpTypeBool ? 14 : 10;
  }
  case Op::OpLoopMerge: {
    // The controls are numbered in the order in which they were added.
    auto reaches = [&](spv::LoopControlMask first) {
      return (inst.get(2) & 0x1ff) >= static_cast<uint32_t>(first);
    };
    if (reaches(spv::LoopControlMask::MinIterations))
      return 14;
    return reaches(spv::LoopControlMask::DependencyInfinite) ? 11 : 10;
  }
  case Op::OpGroupNonUniformBroadcast:
  case Op::OpGroupNonUniformQuadBroadcast:
    return definitions.getConstant(inst.get(2)) ? 13 : 15;
  default:
    return 10;
  }
}

void Requirements::visitScope(std::optional<uint64_t> scope) {
  if (scope == uint64_t(spv::Scope::Device) &&
      module.memoryModel.get<spv::MemoryModel>(1) == spv::MemoryModel::Vulkan)
    need(Capability::VulkanMemoryModelDeviceScope);
  // Vulkan's rule 07951, which SPIRV-Tools does not check for every op.
  if (scope == uint64_t(spv::Scope::Subgroup) && !module.isKernel())
    need(Capability::GroupNonUniform);
}

void Requirements::visitMemoryModel(const Inst &inst) {
  need(module.isKernel() ? Capability::Kernel : Capability::Shader);
  if (inst.get<spv::MemoryModel>(1) == spv::MemoryModel::Vulkan)
    need(Capability::VulkanMemoryModel);
  auto addressing = inst.get<spv::AddressingModel>(0);
  if (addressing == spv::AddressingModel::PhysicalStorageBuffer64)
    need(Capability::PhysicalStorageBufferAddresses);
  else if (addressing != spv::AddressingModel::Logical)
    need(Capability::Addresses);
}

void Requirements::visitExecutionMode(const Inst &inst) {
  switch (inst.get<spv::ExecutionMode>(1)) {
  case spv::ExecutionMode::DenormPreserve:
    return need(Capability::DenormPreserve);
  case spv::ExecutionMode::SignedZeroInfNanPreserve:
    return need(Capability::SignedZeroInfNanPreserve);
  case spv::ExecutionMode::RoundingModeRTE:
    return need(Capability::RoundingModeRTE);
  case spv::ExecutionMode::SubgroupSize:
  case spv::ExecutionMode::SubgroupsPerWorkgroup:
    need(Capability::SubgroupDispatch);
    return needVersion(11, inst);
  default:
    return;
  }
}

void Requirements::visitDecoration(const Inst &inst) {
  if (inst.isDecoration(spv::Decoration::LinkageAttributes))
    need(Capability::Linkage);
  if (inst.isDecoration(spv::Decoration::MaxByteOffset))
    needVersion(11, inst);
  if (!inst.isDecoration(spv::Decoration::BuiltIn))
    return;

  using spv::BuiltIn;
  auto builtIn = inst.get<BuiltIn>(2);
  if (BuiltIn::SubgroupEqMask <= builtIn && builtIn <= BuiltIn::SubgroupLtMask)
    need(Capability::GroupNonUniformBallot);
  // The Kernel capability covers these four.
  if (!module.isKernel() &&
      is_contained({BuiltIn::SubgroupSize, BuiltIn::NumSubgroups,
                    BuiltIn::SubgroupId, BuiltIn::SubgroupLocalInvocationId},
                   builtIn))
    need(Capability::GroupNonUniform);
}

void Requirements::visitType(const Inst &inst) {
  if (inst.opcode == Op::OpTypePointer)
    return visitPointerType(inst.get<StorageClass>(0), inst.get(1));

  uint8_t narrow = 0;
  inst.forEachUse([&](Id part) { narrow |= narrowTypes.lookup(part); });
  auto declares = [&](Op opcode, unsigned width) {
    return inst.opcode == opcode && inst.get(0) == width;
  };
  if (declares(Op::OpTypeInt, 8)) {
    narrow = HasI8;
    need(Capability::Int8);
  } else if (declares(Op::OpTypeInt, 16)) {
    narrow = HasI16;
    need(Capability::Int16);
  } else if (declares(Op::OpTypeInt, 64)) {
    need(Capability::Int64);
  } else if (declares(Op::OpTypeFloat, 16) &&
             getFloatType(inst) == Scalar::BF16) {
    need(bfloat16Type);
  } else if (declares(Op::OpTypeFloat, 16)) {
    // A kernel that only points at halves needs no arithmetic on them.
    narrow = HasF16;
    need(module.isKernel() ? Capability::Float16Buffer : Capability::Float16);
  } else if (declares(Op::OpTypeFloat, 64)) {
    need(Capability::Float64);
  } else if (inst.opcode == Op::OpTypeVector && inst.get(1) > 4) {
    need(Capability::Vector16);
  }
  narrowTypes[inst.result] = narrow;
}

void Requirements::visitPointerType(StorageClass storage, Id pointee) {
  auto needStorage = [&](Capability for8Bits, Capability for16Bits) {
    uint8_t narrow = narrowTypes.lookup(pointee);
    if (narrow & HasI8)
      need(for8Bits);
    if (narrow & (HasI16 | HasF16))
      need(for16Bits);
  };
  switch (storage) {
  case StorageClass::Generic:
    return need(Capability::GenericPointer);
  case StorageClass::StorageBuffer:
  case StorageClass::PhysicalStorageBuffer:
    return needStorage(Capability::StorageBuffer8BitAccess,
                       Capability::StorageBuffer16BitAccess);
  case StorageClass::Uniform:
    return needStorage(Capability::UniformAndStorageBuffer8BitAccess,
                       Capability::UniformAndStorageBuffer16BitAccess);
  case StorageClass::PushConstant:
    return needStorage(Capability::StoragePushConstant8,
                       Capability::StoragePushConstant16);
  default:
    return;
  }
}

void Requirements::visitAtomic(const Inst &inst) {
  const Inst &type = definitions[definitions.getTypeOf(inst.get(0)).get(1)];
  unsigned width = type.get(0);
  if (type.opcode == Op::OpTypeInt && width == 64)
    need(Capability::Int64Atomics);
  if (type.opcode == Op::OpTypeInt && width == 16 && module.isKernel())
    need(int16Exchange);
  if (type.opcode == Op::OpTypeVector)
    need(halfVectorAtomics);
  if (type.opcode != Op::OpTypeFloat)
    return;
  if (getFloatType(type) == Scalar::BF16)
    return need(inst.opcode == Op::OpAtomicFAddEXT ? bfloat16Add
                                                   : bfloat16MinMax);
  auto needByWidth = [&](Capability f16, Capability f32, Capability f64) {
    need(width == 16 ? f16 : width == 32 ? f32 : f64);
  };
  if (inst.opcode == Op::OpAtomicFAddEXT)
    needByWidth(Capability::AtomicFloat16AddEXT,
                Capability::AtomicFloat32AddEXT,
                Capability::AtomicFloat64AddEXT);
  if (inst.isBetween(Op::OpAtomicFMinEXT, Op::OpAtomicFMaxEXT))
    needByWidth(Capability::AtomicFloat16MinMaxEXT,
                Capability::AtomicFloat32MinMaxEXT,
                Capability::AtomicFloat64MinMaxEXT);
}

void Requirements::visitSubgroupOp(const Inst &inst) {
  need(Capability::GroupNonUniform);
  if (inst.opcode == Op::OpGroupNonUniformElect)
    return;
  // The opcodes are numbered family by family.
  if (inst.opcode <= Op::OpGroupNonUniformAllEqual)
    need(Capability::GroupNonUniformVote);
  else if (inst.opcode <= Op::OpGroupNonUniformBallotFindMSB)
    need(Capability::GroupNonUniformBallot);
  else if (inst.opcode <= Op::OpGroupNonUniformShuffleXor)
    need(Capability::GroupNonUniformShuffle);
  else if (inst.opcode <= Op::OpGroupNonUniformShuffleDown)
    need(Capability::GroupNonUniformShuffleRelative);
  else if (inst.opcode > Op::OpGroupNonUniformLogicalXor)
    need(Capability::GroupNonUniformQuad);
  else if (inst.get<spv::GroupOperation>(1) ==
           spv::GroupOperation::ClusteredReduce)
    need(Capability::GroupNonUniformClustered);
  else
    need(Capability::GroupNonUniformArithmetic);
}

/// Declares `capabilities` with their extensions, and keeps the declarations of
/// which this file knows nothing.
static void declare(Module &module, std::set<Capability> capabilities) {
  std::set<Capability> kept;
  for (const Inst &inst : module.capabilities)
    kept.insert(inst.get<Capability>(0));
  std::set<std::string, std::less<>> extensions;
  for (const Inst &inst : module.extensions)
    extensions.insert(inst.getString(0));
  for (StringRef extension : coreExtensions)
    extensions.erase(extension.str());
  for (const DerivedCapability &derived : derivedCapabilities) {
    kept.erase(derived.capability);
    extensions.erase(derived.extension.str());
  }

  for (const DerivedCapability &derived : derivedCapabilities)
    if (!derived.extension.empty() && capabilities.count(derived.capability))
      extensions.insert(derived.extension.str());
  for (const Inst &inst : module.executionModes)
    if (inst.get<spv::ExecutionMode>(1) == maximallyReconverges)
      extensions.insert("SPV_KHR_maximal_reconvergence");
  capabilities.merge(kept);

  module.capabilities.clear();
  for (Capability capability : capabilities)
    module.capabilities.push_back(
        {Op::OpCapability, 0, 0, {Operand::literal(capability)}});
  module.extensions.clear();
  for (const std::string &extension : extensions) {
    module.extensions.push_back({Op::OpExtension, 0, 0, {}});
    module.extensions.back().appendString(extension);
  }
}

void binary::shuffleInPlaceOfBroadcasts(Module &module, const Target &target) {
  if (!target.subgroup.shuffle)
    return;
  Definitions definitions(module);
  module.forEach([&](Inst &inst) {
    if (inst.opcode == Op::OpGroupNonUniformBroadcast &&
        !definitions.getConstant(inst.get(2)))
      inst.opcode = Op::OpGroupNonUniformShuffle;
  });
}

Error binary::declareRequirements(Module &module, const Target &target) {
  Requirements requirements(module);
  // Vulkan 1.2 is the floor, and its version needs no extension for the rest.
  if (!module.isKernel() && requirements.version < 15) {
    requirements.version = 15;
    requirements.versionReason = "a shader";
  }
  if (requirements.version > target.version)
    return makeError(requirements.versionReason + " needs " +
                     describeVersion(requirements.version) + ", and " +
                     target.name + " takes at most " +
                     describeVersion(target.version));
  module.version = requirements.version;
  declare(module, std::move(requirements.capabilities));

  // These are only hints, not worth a later version or an extension.
  if (module.version < 14)
    erase_if(module.annotations, [](const Inst &inst) {
      return inst.isDecoration(spv::Decoration::NoSignedWrap) ||
             inst.isDecoration(spv::Decoration::NoUnsignedWrap);
    });
  return Error::success();
}
