//===- TargetLookup.cpp - The target that the IR names --------------------===//

#include "gpuatomic/Analysis/TargetLookup.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/LLVMIR/XeVMDialect.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "llvm/ADT/StringSwitch.h"

#include <mutex>

using namespace mlir;
using namespace gpuatomic;

/// A SPIR-V capability cannot name a space, so each counts for both.
static Target deriveTarget(spirv::TargetEnvAttr attr) {
  using spirv::Capability;
  spirv::TargetEnv env(attr);
  bool isShader = env.allows(Capability::Shader);
  Target target = llvm::cantFail(getPreset(isShader ? "vulkan" : "level-zero"));
  target.name = "this spirv.target_env";
  target.version = 10 + static_cast<unsigned>(env.getVersion());
  target.hasF16 = env.allows(Capability::Float16);
  target.hasF64 = env.allows(Capability::Float64);
  target.hasGenericPointers = env.allows(Capability::GenericPointer);
  target.workgroupMemoryBytes =
      attr.getResourceLimits().getMaxComputeSharedMemorySize();

  // A device may run a kernel at any of its subgroup sizes.
  spirv::ResourceLimitsAttr limits = attr.getResourceLimits();
  target.subgroup.maxSize =
      limits.getMaxSubgroupSize().value_or(limits.getSubgroupSize());
  target.subgroup.vote = env.allows(Capability::GroupNonUniformVote);
  target.subgroup.ballot = env.allows(Capability::GroupNonUniformBallot);
  target.subgroup.shuffle = env.allows(Capability::GroupNonUniformShuffle);
  target.subgroup.arithmetic =
      env.allows(Capability::GroupNonUniformArithmetic);

  using Op = Instruction::Operation;
  const std::tuple<Capability, Op, Scalar> instructions[] = {
      {Capability::Int64Atomics, Op::Int64, Scalar::I64},
      {Capability::AtomicFloat16AddEXT, Op::Add, Scalar::F16},
      {Capability::AtomicFloat32AddEXT, Op::Add, Scalar::F32},
      {Capability::AtomicFloat64AddEXT, Op::Add, Scalar::F64},
      {Capability::AtomicFloat16MinMaxEXT, Op::MinMax, Scalar::F16},
      {Capability::AtomicFloat32MinMaxEXT, Op::MinMax, Scalar::F32},
      {Capability::AtomicFloat64MinMaxEXT, Op::MinMax, Scalar::F64}};
  target.atomics.clear();
  for (auto [capability, op, type] : instructions)
    if (env.allows(capability))
      for (Memory memory : {Memory::Global, Memory::Workgroup})
        target.atomics[{op, type, memory}] = Support::Native;
  target.sanitize();
  return target;
}

static llvm::Expected<Target> deriveTarget(NVVM::NVVMTargetAttr attr) {
  StringRef chip = attr.getChip();
  unsigned sm = 0;
  if (chip.consume_front("sm_") && !chip.consumeInteger(10, sm) && sm >= 60)
    return getCUDATarget(sm);
  return llvm::createStringError("#nvvm.target names " + attr.getChip() +
                                 ", but scoped atomics need sm_60 or later");
}

static llvm::Expected<Target> readTarget(Attribute attr) {
  if (auto env = dyn_cast<spirv::TargetEnvAttr>(attr))
    return deriveTarget(env);
  if (auto nvvm = dyn_cast<NVVM::NVVMTargetAttr>(attr))
    return deriveTarget(nvvm);
  if (auto xevm = dyn_cast<xevm::XeVMTargetAttr>(attr))
    return getPreset(llvm::StringSwitch<StringRef>(xevm.getChip())
                         .Case("pvc", "intel-xe-hpc")
                         .Case("bmg", "intel-xe2")
                         .Default("level-zero"));
  return cast<TargetAttr>(attr).getTarget();
}

static Attribute findTargetAttr(Operation *op) {
  Attribute derived;
  for (; op; op = op->getParentOp()) {
    if (auto own = op->getAttrOfType<TargetAttr>(TargetAttr::attributeName))
      return own;
    if (derived)
      continue;
    derived =
        op->getAttrOfType<spirv::TargetEnvAttr>(spirv::getTargetEnvAttrName());
    auto module = dyn_cast<gpu::GPUModuleOp>(op);
    if (!module || !module.getTargetsAttr())
      continue;
    for (Attribute candidate : module.getTargetsAttr())
      if (isa<TargetAttr>(candidate))
        return candidate;
    for (Attribute candidate : module.getTargetsAttr())
      if (!derived && (isa<xevm::XeVMTargetAttr, NVVM::NVVMTargetAttr,
                           spirv::TargetEnvAttr>(candidate)))
        derived = candidate;
  }
  return derived;
}

struct TargetLookup::State {
  std::optional<Target> fixed;
  std::string atomics;
  SmallVector<std::function<void(Target &)>, 1> adjustments;

  std::mutex mutex;
  DenseMap<Attribute, std::unique_ptr<Target>> found;
};

TargetLookup::TargetLookup() : state(std::make_shared<State>()) {}

TargetLookup::TargetLookup(Target target) : TargetLookup() {
  state->fixed = std::move(target);
}

FailureOr<TargetLookup>
TargetLookup::fromOptions(StringRef target, StringRef atomics, Location loc) {
  TargetLookup lookup;
  lookup.state->atomics = atomics.str();
  if (target.empty())
    return lookup;
  llvm::Expected<Target> loaded = loadTarget(target);
  if (!loaded)
    return emitError(loc) << llvm::toString(loaded.takeError());
  lookup.state->fixed = std::move(*loaded);
  return lookup;
}

TargetLookup
TargetLookup::adjusted(std::function<void(Target &)> adjust) const {
  TargetLookup copy;
  copy.state->fixed = state->fixed;
  copy.state->atomics = state->atomics;
  copy.state->adjustments = state->adjustments;
  copy.state->adjustments.push_back(std::move(adjust));
  return copy;
}

const Target *TargetLookup::find(Operation *op) const {
  Attribute attr = state->fixed ? Attribute() : findTargetAttr(op);
  auto fail = [&](const Twine &message) {
    emitError(op->getLoc(), message);
    return nullptr;
  };
  if (!attr && !state->fixed)
    return fail("no target is named: give the pass a `target` option, or the "
                "module a `gpuatomic.target` attribute");

  std::lock_guard<std::mutex> lock(state->mutex);
  std::unique_ptr<Target> &cached = state->found[attr];
  if (cached)
    return cached.get();
  llvm::Expected<Target> target =
      attr ? readTarget(attr) : llvm::Expected<Target>(*state->fixed);
  if (!target)
    return fail(llvm::toString(target.takeError()));
  if (!state->atomics.empty())
    if (llvm::Error error = target->replaceAtomics(state->atomics))
      return fail(llvm::toString(std::move(error)));
  for (const auto &adjust : state->adjustments)
    adjust(*target);
  cached = std::make_unique<Target>(std::move(*target));
  return cached.get();
}
