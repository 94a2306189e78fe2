//===- Instructions.cpp - The optional instructions of each API -----------===//

#include "Target/Instructions.h"

#include "Support/Error.h"
#include "Support/Text.h"

using namespace llvm;
using namespace gpuatomic;
using Operation = Instruction::Operation;

namespace {
/// The SPIR-V that has an instruction.
enum Flavours : uint8_t { None, Kernels, Shaders, Both };

/// An instruction apart from its memory, and the code that can hold it.
struct Form {
  Operation operation;
  Scalar type;
  unsigned lanes;
  Flavours flavours;
  /// The first sm version with it, or `never`.
  unsigned firstSM;
  bool globalOnly = false;

  Instruction in(Memory memory) const {
    return {operation, type, memory, lanes};
  }
};
} // namespace

static constexpr unsigned never = ~0U;
static constexpr Form forms[] = {
    {Operation::Int64, Scalar::I64, 1, Both, 60},
    {Operation::Add, Scalar::F16, 1, Both, 70},
    {Operation::Add, Scalar::F16, 2, Shaders, 60},
    {Operation::Add, Scalar::F16, 4, Shaders, 90, true},
    {Operation::Add, Scalar::F16, 8, None, 90, true},
    {Operation::Add, Scalar::BF16, 1, Kernels, 90},
    {Operation::Add, Scalar::BF16, 2, None, 90},
    {Operation::Add, Scalar::BF16, 4, None, 90, true},
    {Operation::Add, Scalar::BF16, 8, None, 90, true},
    {Operation::Add, Scalar::F32, 1, Both, 60},
    {Operation::Add, Scalar::F32, 2, None, 90, true},
    {Operation::Add, Scalar::F32, 4, None, 90, true},
    {Operation::Add, Scalar::F64, 1, Both, 60},
    {Operation::MinMax, Scalar::F16, 1, Both, never},
    {Operation::MinMax, Scalar::F16, 2, None, 90, true},
    {Operation::MinMax, Scalar::F16, 4, None, 90, true},
    {Operation::MinMax, Scalar::F16, 8, None, 90, true},
    {Operation::MinMax, Scalar::BF16, 1, Kernels, never},
    {Operation::MinMax, Scalar::BF16, 2, None, 90, true},
    {Operation::MinMax, Scalar::BF16, 4, None, 90, true},
    {Operation::MinMax, Scalar::BF16, 8, None, 90, true},
    {Operation::MinMax, Scalar::F32, 1, Both, never},
    {Operation::MinMax, Scalar::F64, 1, Both, never},
    {Operation::CompareExchange, Scalar::I16, 1, Kernels, 70},
    {Operation::Wrap, Scalar::I32, 1, None, 60},
    {Operation::Int128, Scalar::I64, 1, None, 90},
};

static std::string getFormName(const Instruction &instruction) {
  static constexpr StringRef prefixes[] = {"int64", "add",  "minmax",
                                           "cas",   "wrap", "int128"};
  std::string name = prefixes[size_t(instruction.operation)].str();
  if (!StringRef(name).starts_with("int"))
    name += "." + getName(instruction.type).str();
  if (instruction.lanes != 1)
    name += "x" + std::to_string(instruction.lanes);
  return name;
}

std::string Instruction::getName() const {
  return getFormName(*this) + "." + gpuatomic::getName(memory).str();
}

static bool isInCode(const Form &form, Api api, unsigned version) {
  return api == Api::CUDA
             ? version >= form.firstSM
             : form.flavours & (api == Api::Vulkan ? Shaders : Kernels);
}

static bool isGlobalOnly(const Form &form, Api api) {
  return form.globalOnly || (form.lanes > 1 && api == Api::Vulkan);
}

static std::vector<Instruction> inEachMemory(const Form &form, Api api) {
  if (isGlobalOnly(form, api))
    return {form.in(Memory::Global)};
  return {form.in(Memory::Global), form.in(Memory::Workgroup)};
}

std::vector<Instruction> gpuatomic::detail::getInstructions(Api api,
                                                            unsigned version) {
  std::vector<Instruction> instructions;
  for (const Form &form : forms)
    if (isInCode(form, api, version))
      append_range(instructions, inEachMemory(form, api));
  return instructions;
}

static Error explainAbsence(StringRef name, const Form &form,
                            const Target &target) {
  if (target.api != Api::CUDA && form.flavours == None)
    return makeError("SPIR-V has no instruction " + quote(name));
  if (target.api != Api::CUDA)
    return makeError(Twine("only ") +
                     (form.flavours == Shaders ? "Vulkan" : "Level Zero") +
                     "'s SPIR-V has the instruction " + quote(name));
  if (form.firstSM == never)
    return makeError("PTX has no instruction " + quote(name));
  return makeError(quote(name) + " needs sm_" + Twine(form.firstSM) +
                   ", but the target is sm_" + Twine(target.version));
}

static Error explainUnknown(StringRef name, const Target &target) {
  std::vector<Instruction> known =
      gpuatomic::detail::getInstructions(target.api, target.version);
  std::vector<std::string> names;
  for (const Instruction &instruction : known)
    if (instruction.memory == Memory::Global)
      names.push_back(getFormName(instruction));
  for (const Instruction &instruction : known)
    names.push_back(instruction.getName());
  return makeError(
      "unknown atomic instruction " + quote(name) +
      suggest(name, SmallVector<StringRef>(names.begin(), names.end())));
}

Expected<std::vector<Instruction>>
gpuatomic::detail::parseInstruction(StringRef name, const Target &target) {
  for (const Form &form : forms) {
    std::vector<Instruction> named;
    if (name.equals_insensitive(getFormName(form.in(Memory::Global))))
      named = inEachMemory(form, target.api);
    for (Memory memory : {Memory::Global, Memory::Workgroup})
      if (name.equals_insensitive(form.in(memory).getName()))
        named = {form.in(memory)};
    if (named.empty())
      continue;
    if (!isInCode(form, target.api, target.version))
      return explainAbsence(name, form, target);
    if (isGlobalOnly(form, target.api) &&
        named.front().memory != Memory::Global)
      return makeError(target.name + " has no instruction " + quote(name) +
                       ": vector atomics work on global memory only");
    return named;
  }
  return explainUnknown(name, target);
}
