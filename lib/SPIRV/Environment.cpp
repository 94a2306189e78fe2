//===- Environment.cpp - The rules of Level Zero and Vulkan ---------------===//
//
// A driver may end the process on a module that breaks one of these rules.
// SPIRV-Tools knows nothing of Level Zero or of a device's features, and its
// older releases lack Vulkan's rules on memory semantics.
//
//===----------------------------------------------------------------------===//

#include "SPIRV/Environment.h"

#include "SPIRV/CallGraph.h"
#include "SPIRV/Tools.h"
#include "Support/Error.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::binary;
using spv::Capability;
using spv::Op;
using spv::StorageClass;

namespace {

/// A memory semantics operand, taken apart.
struct Semantics {
  explicit Semantics(uint32_t bits) {
    using Mask = spv::MemorySemanticsMask;
    auto select = [&](Mask mask) { return bits & static_cast<uint32_t>(mask); };
    isSeqCst = select(Mask::SequentiallyConsistent);
    bool isBoth = select(Mask::AcquireRelease);
    acquires = isSeqCst || isBoth || select(Mask::Acquire);
    releases = isSeqCst || isBoth || select(Mask::Release);
    vulkanStorage = select(Mask::UniformMemory | Mask::WorkgroupMemory |
                           Mask::ImageMemory | Mask::OutputMemory);
  }
  bool isOrdered() const { return acquires || releases; }

  bool isSeqCst, acquires, releases;
  /// The storage bits that count on Vulkan.
  uint32_t vulkanStorage;
};

class Checker {
public:
  Checker(const Module &module, const Target &target);
  Expected<Target> run();

private:
  /// Keeps the first broken rule: `subject`, then `complaint`.
  void fail(const Twine &complaint);
  /// Notes that the module relies on a feature, which the target must have.
  void rely(bool &relied, bool available, const Twine &feature);
  void rely(const Instruction &instruction);

  void checkCapability(Capability capability);
  void checkFloatTypes();
  void checkModes();
  void checkImport(const Linkage &linkage);
  void checkKernelParameters(const Inst &entry);
  void checkMemoryUse(const CallGraph &graph);
  void checkInstruction(const Inst &inst);
  void checkAtomic(const Inst &inst);
  void checkAtomicType(const Inst &inst, const Inst &type, Memory memory);
  void checkScope(spv::Scope scope, bool isExecution);
  void checkSemantics(const Inst &inst, ArrayRef<Semantics> all);

  const Module &module;
  const Target &target;
  Definitions definitions;
  DenseMap<Id, std::string> names;
  bool isVulkan;

  /// What is being checked, and the instruction in it if there is one.
  std::string subject = "the module";
  const Inst *current = nullptr;
  std::string failure;
  Target required;
};

} // namespace

Checker::Checker(const Module &module, const Target &target)
    : module(module), target(target), definitions(module),
      isVulkan(target.api == Api::Vulkan) {
  for (const Inst &inst : module.debug)
    if (inst.opcode == Op::OpName)
      names[inst.get(0)] = inst.getString(1);
  for (const Inst &entry : module.entryPoints)
    names[entry.get(1)] = entry.getString(2);

  required.name = target.name;
  required.api = target.api;
  required.version = module.version;
  required.isCPU = target.isCPU;
  required.hasSystemScope = required.hasSeqCst = false;
  required.hasOrderedAtomics = required.hasGenericPointers = false;
  required.workgroupMemoryBytes = 0;
  // Launch plans and the passing of arguments rely on these, unseen here.
  required.maxWorkgroupSize = target.maxWorkgroupSize;
  required.argumentBytes = target.argumentBytes;
}

void Checker::fail(const Twine &complaint) {
  if (!failure.empty())
    return;
  if (current)
    failure = getName(current->opcode) + " in ";
  failure += (subject + " " + complaint).str();
}

void Checker::rely(bool &relied, bool available, const Twine &feature) {
  relied = true;
  if (!available)
    fail("needs " + feature + ", which " + target.name + " lacks");
}

void Checker::rely(const Instruction &instruction) {
  if (!target.has(instruction))
    return fail("needs the atomic instruction " + instruction.getName() +
                ", which " + target.name + " lacks");
  required.atomics[instruction] = target.getSupport(instruction);
  if (target.flushingAtomics.count(instruction))
    required.flushingAtomics.insert(instruction);
}

Expected<Target> Checker::run() {
  if (module.version > target.version)
    fail("is " + describeVersion(module.version) + ", and " + target.name +
         " takes at most " + describeVersion(target.version));
  auto addressing = module.memoryModel.get<spv::AddressingModel>(0);
  if (!isVulkan &&
      (!module.isKernel() || addressing != spv::AddressingModel::Physical64))
    fail("must have the Physical64 and OpenCL models for Level Zero");
  for (const Inst &inst : module.capabilities)
    checkCapability(inst.get<Capability>(0));
  checkFloatTypes();
  checkModes();
  for (const Inst &inst : module.annotations)
    if (std::optional<Linkage> linkage = Linkage::match(inst))
      checkImport(*linkage);

  CallGraph graph(module);
  if (std::optional<Id> function = graph.findRecursion())
    fail("has recursion, through '" + demangle(names.lookup(*function)) + "'");
  checkMemoryUse(graph);
  for (const Inst &entry : module.entryPoints)
    checkKernelParameters(entry);

  for (const Function &function : module.functions) {
    subject = "'" + demangle(names.lookup_or(function.getId(), "?")) + "'";
    for (const Inst &inst : function.body)
      checkInstruction(inst);
  }
  if (!failure.empty())
    return makeError(failure);
  return required;
}

void Checker::checkCapability(Capability capability) {
  SubgroupFeatures &relied = required.subgroup;
  const SubgroupFeatures &has = target.subgroup;
  switch (capability) {
  case Capability::Float16:
    return rely(required.hasF16, target.hasF16, "f16 arithmetic");
  case Capability::Float64:
    return rely(required.hasF64, target.hasF64, "f64 arithmetic");
  case Capability::GenericPointer:
    return rely(required.hasGenericPointers, target.hasGenericPointers,
                "generic pointers");
  case Capability::GroupNonUniform:
    // Code that works on lanes is written for a bound on their number.
    relied.maxSize = has.maxSize;
    return;
  case Capability::GroupNonUniformVote:
    return rely(relied.vote, has.vote, "subgroup votes");
  case Capability::GroupNonUniformBallot:
    return rely(relied.ballot, has.ballot, "subgroup ballots");
  case Capability::GroupNonUniformShuffle:
  case Capability::GroupNonUniformShuffleRelative:
    return rely(relied.shuffle, has.shuffle, "subgroup shuffles");
  case Capability::GroupNonUniformArithmetic:
  case Capability::GroupNonUniformClustered:
    return rely(relied.arithmetic, has.arithmetic, "subgroup arithmetic");

  // Every Vulkan device that the runtime accepts has these.
  case Capability::Shader:
  case Capability::Matrix:
  case Capability::Int8:
  case Capability::Int16:
  case Capability::Int64:
  case Capability::StorageBuffer8BitAccess:
  case Capability::StorageBuffer16BitAccess:
  case Capability::PhysicalStorageBufferAddresses:
  case Capability::VulkanMemoryModel:
  case Capability::VulkanMemoryModelDeviceScope:
  // These are checked where they are used, with their type and memory.
  case Capability::DenormPreserve:
  case Capability::SignedZeroInfNanPreserve:
  case Capability::RoundingModeRTE:
  case Capability::Int64Atomics:
  case Capability::AtomicFloat16AddEXT:
  case Capability::AtomicFloat32AddEXT:
  case Capability::AtomicFloat64AddEXT:
  case Capability::AtomicFloat16MinMaxEXT:
  case Capability::AtomicFloat32MinMaxEXT:
  case Capability::AtomicFloat64MinMaxEXT:
    return;

  default:
    // A Vulkan capability works only if its feature was enabled on the device.
    // Level Zero has no such step, and a driver may take more than it promises.
    if (isVulkan && capability != halfVectorAtomics)
      fail("needs the capability " + getName(capability) +
           ", which a Vulkan target does not promise");
  }
}

void Checker::checkFloatTypes() {
  // A kernel gets whatever the device does. A shader has to ask.
  if (!isVulkan) {
    for (const Inst &inst : module.globals) {
      if (inst.opcode != Op::OpTypeFloat)
        continue;
      Scalar type = getFloatType(inst);
      if (target.keepsSubnormals.count(type))
        required.keepsSubnormals.insert(type);
      if (target.keepsSpecialValues.count(type))
        required.keepsSpecialValues.insert(type);
    }
  }
}

void Checker::checkModes() {
  for (const Inst &inst : module.executionModes) {
    auto relyOn = [&](std::set<Scalar> Target::*types, StringRef behaviour) {
      Scalar type = getFloatType(inst.get(2));
      (required.*types).insert(type);
      if (!(target.*types).count(type))
        fail("needs " + getName(type) + " arithmetic that " + behaviour +
             ", which " + target.name + " lacks");
    };
    auto mode = inst.get<spv::ExecutionMode>(1);
    if (mode == spv::ExecutionMode::DenormPreserve)
      relyOn(&Target::keepsSubnormals, "keeps subnormals");
    if (mode == spv::ExecutionMode::SignedZeroInfNanPreserve)
      relyOn(&Target::keepsSpecialValues, "keeps NaN, infinities and -0");
    if (mode == spv::ExecutionMode::RoundingModeRTE && isVulkan)
      relyOn(&Target::roundsToNearest, "rounds to nearest even");
    if (mode == maximallyReconverges)
      rely(required.subgroup.maximalReconvergence,
           target.subgroup.maximalReconvergence, "maximal reconvergence");
  }
}

void Checker::checkImport(const Linkage &linkage) {
  if (!linkage.isImport)
    return;
  // Drivers supply the queries of a thread's position, in either spelling.
  static constexpr StringLiteral builtIns[] = {
      "__spirv_BuiltIn", "get_global_",       "get_local_",
      "get_group_id",    "get_num_groups",    "get_work_dim",
      "get_sub_group_",  "get_num_sub_groups"};
  std::string name = demangle(linkage.name);
  if (none_of(builtIns, [&](StringRef prefix) {
        return StringRef(name).starts_with(prefix);
      }))
    fail("imports '" + name + "', which no driver supplies");
}

void Checker::checkKernelParameters(const Inst &entry) {
  const Inst &signature = definitions[definitions[entry.get(1)].get(1)];
  for (auto [index, parameter] : enumerate(drop_begin(signature.operands))) {
    const Inst &type = definitions[parameter.word];
    // A pointer to Function storage stands for a struct passed by value.
    bool isForeignPointer =
        type.opcode == Op::OpTypePointer &&
        !is_contained({StorageClass::CrossWorkgroup, StorageClass::Workgroup,
                       StorageClass::UniformConstant, StorageClass::Function},
                      type.get<StorageClass>(0));
    if (isForeignPointer || type.opcode == Op::OpTypeBool)
      fail("gives parameter " + Twine(index) + " of '" + entry.getString(2) +
           "' a type that the host cannot pass");
  }
}

/// Returns the least number of bytes that each type takes, without padding.
static DenseMap<Id, uint64_t> getTypeSizes(const Module &module,
                                           const Definitions &definitions) {
  DenseMap<Id, uint64_t> sizes;
  for (const Inst &inst : module.globals) {
    uint64_t size = 0;
    if (inst.opcode == Op::OpTypeBool)
      size = 1;
    else if (inst.isBetween(Op::OpTypeInt, Op::OpTypeFloat))
      size = inst.get(0) / 8;
    else if (inst.opcode == Op::OpTypePointer)
      size = 8;
    else if (inst.opcode == Op::OpTypeVector)
      size = sizes.lookup(inst.get(0)) * inst.get(1);
    else if (inst.opcode == Op::OpTypeArray)
      size =
          SaturatingMultiply(sizes.lookup(inst.get(0)),
                             definitions.getConstant(inst.get(1)).value_or(1));
    else if (inst.opcode == Op::OpTypeStruct)
      inst.forEachUse(
          [&](Id member) { size = SaturatingAdd(size, sizes.lookup(member)); });
    sizes[inst.result] = size;
  }
  return sizes;
}

void Checker::checkMemoryUse(const CallGraph &graph) {
  DenseMap<Id, uint64_t> sizes = getTypeSizes(module, definitions);
  for (const Inst &entry : module.entryPoints) {
    SmallVector<const Inst *> variables = graph.getVariables(entry.get(1));
    auto measure = [&](StorageClass storage, unsigned limit, StringRef what) {
      uint64_t bytes = 0;
      for (const Inst *variable : variables)
        if (variable->get<StorageClass>(0) == storage)
          bytes = SaturatingAdd(
              bytes, sizes.lookup(definitions[variable->type].get(1)));
      if (bytes > limit)
        fail("needs " + Twine(bytes) + " bytes of " + what + " for '" +
             entry.getString(2) + "', and " + target.name + " has " +
             Twine(limit));
      return static_cast<unsigned>(bytes);
    };
    measure(StorageClass::PushConstant, target.argumentBytes, "push constants");
    required.workgroupMemoryBytes =
        std::max(required.workgroupMemoryBytes,
                 measure(StorageClass::Workgroup, target.workgroupMemoryBytes,
                         "workgroup memory"));
  }
}

void Checker::checkInstruction(const Inst &inst) {
  current = &inst;
  if (inst.isAtomic())
    checkAtomic(inst);
  // OpenCL's drivers have the election as part of the votes.
  if (inst.opcode == Op::OpGroupNonUniformElect && !isVulkan)
    rely(required.subgroup.vote, target.subgroup.vote, "subgroup votes");

  // Where an instruction has an execution scope, it comes first.
  bool isExecution =
      inst.opcode == Op::OpControlBarrier ||
      inst.isBetween(Op::OpGroupAsyncCopy, Op::OpGroupSMax) ||
      inst.isBetween(Op::OpGroupNonUniformElect, Op::OpGroupNonUniformQuadSwap);
  SmallVector<Semantics, 2> semantics;
  for (const Operand &operand : inst.operands) {
    if (operand.kind != Operand::Kind::Scope &&
        operand.kind != Operand::Kind::Semantics)
      continue;
    std::optional<uint64_t> value = definitions.getConstant(operand.word);
    if (!value)
      return fail("has a scope or semantics that is not a constant");
    if (operand.kind == Operand::Kind::Scope)
      checkScope(spv::Scope(*value), std::exchange(isExecution, false));
    else
      semantics.emplace_back(*value);
  }
  if (!semantics.empty())
    checkSemantics(inst, semantics);
}

void Checker::checkAtomic(const Inst &inst) {
  const Inst &pointer = definitions.getTypeOf(inst.get(0));
  const Inst &type = definitions[pointer.get(1)];
  switch (pointer.get<StorageClass>(0)) {
  case StorageClass::Workgroup:
    return checkAtomicType(inst, type, Memory::Workgroup);
  case StorageClass::Generic:
    checkAtomicType(inst, type, Memory::Global);
    return checkAtomicType(inst, type, Memory::Workgroup);
  case StorageClass::CrossWorkgroup:
  case StorageClass::StorageBuffer:
  case StorageClass::PhysicalStorageBuffer:
  case StorageClass::Uniform:
    return checkAtomicType(inst, type, Memory::Global);
  default:
    return fail("is on memory for which atomics are not defined");
  }
}

void Checker::checkAtomicType(const Inst &inst, const Inst &type,
                              Memory memory) {
  using Operation = Instruction::Operation;
  unsigned width = type.get(0);
  if (type.opcode == Op::OpTypeInt) {
    Instruction narrow{Operation::CompareExchange, Scalar::I16, memory};
    if (width == 64)
      rely({Operation::Int64, Scalar::I64, memory});
    else if (width == 16 && target.has(narrow) &&
             inst.isBetween(Op::OpAtomicLoad, Op::OpAtomicCompareExchangeWeak))
      rely(narrow);
    else if (width != 32)
      fail("is on i" + Twine(width) + ", and integer atomics have 32 or 64 " +
           "bits");
    return;
  }
  if (type.opcode == Op::OpTypeVector && inst.opcode == Op::OpAtomicFAddEXT)
    return rely({Operation::Add, getFloatType(definitions[type.get(0)].get(0)),
                 memory, type.get(1)});
  if (type.opcode != Op::OpTypeFloat)
    return fail("is on a type that is not a scalar number");

  Instruction add{Operation::Add, getFloatType(type), memory};
  Instruction minMax{Operation::MinMax, add.type, memory};
  if (inst.opcode == Op::OpAtomicFAddEXT)
    return rely(add);
  if (inst.isBetween(Op::OpAtomicFMinEXT, Op::OpAtomicFMaxEXT))
    return rely(minMax);
  if (!isVulkan)
    return fail("is on a float, and Level Zero promises it only on integers");
  // The runtime enables loads, stores and exchanges along with the arithmetic.
  rely(target.has(minMax) && !target.has(add) ? minMax : add);
}

void Checker::checkScope(spv::Scope scope, bool isExecution) {
  if (isExecution) {
    if (scope != spv::Scope::Workgroup && scope != spv::Scope::Subgroup)
      fail("has an execution scope other than a workgroup or a subgroup");
  } else if (scope == spv::Scope::CrossDevice) {
    rely(required.hasSystemScope, target.hasSystemScope && !isVulkan,
         "system scope");
  } else if (scope > spv::Scope::Invocation && !isVulkan) {
    fail("has a scope that Level Zero does not define");
  }
}

void Checker::checkSemantics(const Inst &inst, ArrayRef<Semantics> all) {
  const Semantics &first = all.front();
  // A kernel's barrier is sequentially consistent on every device.
  if (first.isSeqCst && (isVulkan || inst.opcode != Op::OpControlBarrier))
    rely(required.hasSeqCst, target.hasSeqCst && !isVulkan, "seq_cst order");
  if (inst.isAtomic() && first.isOrdered())
    rely(required.hasOrderedAtomics, target.hasOrderedAtomics,
         "ordered atomics");
  if (!first.isSeqCst && inst.opcode == Op::OpAtomicLoad && first.releases)
    fail("cannot release");
  if (!first.isSeqCst && inst.opcode == Op::OpAtomicStore && first.acquires)
    fail("cannot acquire");

  if (all.size() == 2) {
    const Semantics &unequal = all.back();
    if (unequal.releases && !unequal.isSeqCst)
      fail("cannot release when it fails");
    if (unequal.acquires > first.acquires ||
        unequal.isSeqCst > first.isSeqCst ||
        (isVulkan && (unequal.vulkanStorage & ~first.vulkanStorage)))
      fail("is stronger when it fails than when it succeeds");
  }

  if (!isVulkan)
    return;
  if (inst.opcode == Op::OpMemoryBarrier && !first.isOrdered())
    fail("is relaxed, which Vulkan forbids");
  for (const Semantics &semantics : all)
    if (semantics.isOrdered() != (semantics.vulkanStorage != 0))
      fail("must name a storage class if and only if it has an order");
}

Expected<Target> binary::checkEnvironment(const Module &module,
                                          const Target &target) {
  return Checker(module, target).run();
}
