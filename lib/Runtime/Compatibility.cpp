//===- Compatibility.cpp - Whether a device can run a bundle --------------===//

#include "Runtime/Compatibility.h"

#include "Support/Error.h"
#include "Support/Text.h"
#include "Target/Backend.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace gpuatomic;

namespace {
/// Collects what one target needs and another lacks.
struct Shortfall {
  const Target &needed;
  const Target &device;
  std::vector<std::string> missing;

  void require(bool wanted, bool present, const Twine &what) {
    if (wanted && !present)
      missing.push_back(what.str());
  }
  void checkArithmetic();
  void checkAtomics();
  void checkSubgroups();
};
} // namespace

void Shortfall::checkArithmetic() {
  require(needed.hasF16, device.hasF16, "f16 arithmetic");
  require(needed.hasF64, device.hasF64, "f64 arithmetic");
  for (Scalar type : needed.keepsSubnormals)
    require(true, device.keepsSubnormals.count(type),
            getName(type) + " subnormals");
  for (Scalar type : needed.keepsSpecialValues)
    require(true, device.keepsSpecialValues.count(type),
            getName(type) + " NaN, infinities and -0");
  for (Scalar type : needed.roundsToNearest)
    require(true, device.roundsToNearest.count(type),
            getName(type) + " rounding to nearest even");
  require(needed.hasGenericPointers, device.hasGenericPointers,
          "generic pointers");
}

void Shortfall::checkAtomics() {
  for (const auto &[instruction, support] : needed.atomics) {
    std::string name = "the atomic " + instruction.getName();
    require(support != Support::Absent, device.has(instruction), name);
    require(needed.keepsSubnormals.count(instruction.type) &&
                !needed.flushingAtomics.count(instruction),
            !device.flushingAtomics.count(instruction),
            "subnormals in " + name);
  }
  require(needed.hasSystemScope, device.hasSystemScope, "system scope");
  require(needed.hasSeqCst, device.hasSeqCst, "seq_cst");
  require(needed.hasOrderedAtomics, device.hasOrderedAtomics,
          "ordered atomics");
}

void Shortfall::checkSubgroups() {
  const SubgroupFeatures &want = needed.subgroup, &have = device.subgroup;
  require(want.vote, have.vote, "subgroup votes");
  require(want.ballot, have.ballot, "subgroup ballots");
  require(want.shuffle, have.shuffle, "subgroup shuffles");
  require(want.arithmetic, have.arithmetic, "subgroup arithmetic");
  require(want.match, have.match, "subgroup matching");
  require(want.maximalReconvergence, have.maximalReconvergence,
          "maximal reconvergence");
  require(want.maxSize != 0 && (want.ballot || want.shuffle),
          have.maxSize != 0 && have.maxSize <= want.maxSize,
          "subgroups of at most " + countOf(want.maxSize, "thread"));
  require(want.minSize != 0, have.maxSize >= want.minSize,
          "subgroups of " + countOf(want.minSize, "thread"));
}

static uint64_t getArgumentBytes(const Step &step, const Target &target) {
  size_t count = step.arguments.size();
  if (target.api == Api::Vulkan)
    return argumentSlotBytes * (pushesArguments(target, count) ? count : 1);
  uint64_t bytes = 0;
  for (const EntryArgument &argument : step.arguments)
    bytes = alignTo(bytes, argument.bytes) + argument.bytes;
  return bytes;
}

static uint64_t getArgumentBytes(const Bundle &bundle) {
  uint64_t most = 0;
  for (const Kernel &kernel : bundle.kernels) {
    for (const Variant &variant : kernel.variants)
      most = std::max(most, getArgumentBytes(variant.step, bundle.target));
    for (const Step &step : kernel.after)
      most = std::max(most, getArgumentBytes(step, bundle.target));
  }
  return most;
}

static std::string describeVersion(const Target &target) {
  if (target.api == Api::CUDA)
    return "sm_" + std::to_string(target.version) +
           (target.isChipSpecific ? "a" : "");
  return ("SPIR-V " + Twine(target.version / 10) + "." +
          Twine(target.version % 10))
      .str();
}

Error gpuatomic::detail::checkCompatible(const Bundle &bundle,
                                         const Target &device) {
  const Target &needed = bundle.target;
  if (needed.api != device.api)
    return makeError("the bundle was compiled for a " + getName(needed.api) +
                     " device (target " + quote(needed.name) +
                     "), but this is a " + getName(device.api) + " device");

  Shortfall shortfall{needed, device, {}};
  shortfall.require(true,
                    needed.isChipSpecific ? needed.version == device.version
                                          : needed.version <= device.version,
                    describeVersion(needed));
  shortfall.checkArithmetic();
  shortfall.checkAtomics();
  shortfall.checkSubgroups();
  shortfall.require(
      true, needed.workgroupMemoryBytes <= device.workgroupMemoryBytes,
      formatBytes(needed.workgroupMemoryBytes) + " of workgroup memory");
  uint64_t argumentBytes = getArgumentBytes(bundle);
  shortfall.require(true, argumentBytes <= device.argumentBytes,
                    "room for " + formatBytes(argumentBytes) + " of arguments");
  if (shortfall.missing.empty())
    return Error::success();
  return makeError("the code needs what the device lacks: " +
                   join(shortfall.missing, "; "));
}
