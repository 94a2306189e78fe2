//===- Tools.cpp - The calls into SPIRV-Tools -----------------------------===//

#include "SPIRV/Tools.h"

#include "SPIRV/Rewrites.h"
#include "Support/Error.h"
#include "llvm/Demangle/Demangle.h"

#include <memory>
#include <spirv-tools/libspirv.h>

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::binary;

template <typename T>
using Owner = std::unique_ptr<T, void (*)(T *)>;

static Owner<spv_context_t>
createContext(spv_target_env environment = SPV_ENV_UNIVERSAL_1_6) {
  return {spvContextCreate(environment), spvContextDestroy};
}

/// Converts the outcome of a call, and frees its diagnostic.
static Error toError(spv_result_t result, spv_diagnostic diagnostic) {
  Owner<spv_diagnostic_t> owner(diagnostic, spvDiagnosticDestroy);
  if (result == SPV_SUCCESS)
    return Error::success();
  StringRef reason = diagnostic ? diagnostic->error : "it cannot be read";
  return makeError("invalid SPIR-V: " + reason.trim());
}

static Operand::Kind getKind(spv_operand_type_t type) {
  switch (type) {
  case SPV_OPERAND_TYPE_ID:
  case SPV_OPERAND_TYPE_TYPE_ID:
    return Operand::Kind::Value;
  case SPV_OPERAND_TYPE_SCOPE_ID:
    return Operand::Kind::Scope;
  case SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID:
    return Operand::Kind::Semantics;
  default:
    return Operand::Kind::Literal;
  }
}

static Inst convert(const spv_parsed_instruction_t &parsed) {
  Inst inst{spv::Op(parsed.opcode), parsed.type_id, parsed.result_id, {}};
  ArrayRef operands(parsed.operands, parsed.num_operands);
  for (const spv_parsed_operand_t &operand :
       operands.drop_front((inst.type != 0) + (inst.result != 0)))
    for (uint32_t word :
         ArrayRef(parsed.words + operand.offset, operand.num_words))
      inst.operands.push_back({word, getKind(operand.type)});
  return inst;
}

/// SPIRV-Tools does not know SPV_INTEL_16bit_atomics. This gives the capability
/// that it takes for the same instructions on an f16 or an i16.
static spv::Capability getStandIn(spv::Capability capability) {
  if (capability == bfloat16Add)
    return spv::Capability::AtomicFloat16AddEXT;
  if (capability == bfloat16MinMax)
    return spv::Capability::AtomicFloat16MinMaxEXT;
  return is_contained({int16Exchange, int16Atomics}, capability)
             ? spv::Capability::Int16
             : capability;
}

/// The capabilities come first, after the five words of the header.
static std::vector<uint32_t> replaceCapabilities(ArrayRef<uint32_t> words) {
  constexpr uint32_t declaration =
      2 << spv::WordCountShift | uint32_t(spv::Op::OpCapability);
  std::vector<uint32_t> copy = words;
  for (size_t i = 5; i + 1 < copy.size() && copy[i] == declaration; i += 2)
    copy[i + 1] = uint32_t(getStandIn(spv::Capability(copy[i + 1])));
  return copy;
}

Error binary::parseInstructions(ArrayRef<uint32_t> words,
                                function_ref<void(Inst)> consume) {
  // SPIRV-Tools also takes the other byte order, which no driver does.
  if (words.empty() || words.front() != spv::MagicNumber)
    return makeError("invalid SPIR-V: the magic number is missing");
  spv_diagnostic diagnostic = nullptr;
  std::vector<uint32_t> known = replaceCapabilities(words);
  size_t position = 5;
  auto restore = [&](const spv_parsed_instruction_t &parsed) {
    Inst inst = convert(parsed);
    if (inst.opcode == spv::Op::OpCapability)
      inst.operands[0].word = words[position + 1];
    position += parsed.num_words;
    consume(std::move(inst));
  };
  spv_result_t result = spvBinaryParse(
      createContext().get(), &restore, known.data(), known.size(), nullptr,
      [](void *context, const spv_parsed_instruction_t *parsed) {
        (*static_cast<decltype(restore) *>(context))(*parsed);
        return SPV_SUCCESS;
      },
      &diagnostic);
  return toError(result, diagnostic);
}

/// The OpenCL environments of SPIRV-Tools stop at SPIR-V 1.2, before the
/// subgroup instructions, so kernels get the universal rules.
static spv_target_env getEnvironment(const Target &target) {
  if (target.api != Api::Vulkan)
    return SPV_ENV_UNIVERSAL_1_6;
  return target.version >= 16 ? SPV_ENV_VULKAN_1_3 : SPV_ENV_VULKAN_1_2;
}

/// Names the function that holds the instruction at `position`, counted from 1.
static std::string findFunction(ArrayRef<uint32_t> words, size_t position) {
  DenseMap<Id, std::string> names;
  Id function = 0;
  consumeError(parseInstructions(words, [&](const Inst &inst) {
    if (inst.opcode == spv::Op::OpName)
      names[inst.get(0)] = inst.getString(1);
    if (inst.opcode == spv::Op::OpEntryPoint)
      names[inst.get(1)] = inst.getString(2);
    if (position > 0 && inst.opcode == spv::Op::OpFunction)
      function = inst.result;
    position -= position > 0;
  }));
  return demangle(names.lookup(function));
}

/// The same module with an f16 for each bf16 that an atomic is on, which the
/// validator would refuse.
static std::vector<uint32_t> withStandIns(ArrayRef<uint32_t> words) {
  std::vector<uint32_t> known = replaceCapabilities(words);
  if (words == ArrayRef(known))
    return known;
  std::optional<Module> module = expectedToOptional(Module::parse(known));
  if (!module)
    return known;
  for (Inst &inst : module->globals)
    if (inst.opcode == spv::Op::OpTypeFloat)
      inst.operands.truncate(1);
  mergeDuplicateTypes(*module);
  module->capabilities.push_back(
      {spv::Op::OpCapability,
       0,
       0,
       {Operand::literal(spv::Capability::Float16)}});
  module->extensions.push_back({spv::Op::OpExtension, 0, 0, {}});
  module->extensions.back().appendString("SPV_EXT_shader_atomic_float16_add");
  return module->serialize();
}

Error binary::runValidator(ArrayRef<uint32_t> original, const Target &target) {
  std::vector<uint32_t> words = withStandIns(original);
  Owner<spv_validator_options_t> options(spvValidatorOptionsCreate(),
                                         spvValidatorOptionsDestroy);
  // Names cost another pass over every module, valid or not.
  spvValidatorOptionsSetFriendlyNames(options.get(), false);
  spv_const_binary_t code{words.data(), words.size()};
  spv_diagnostic diagnostic = nullptr;
  spv_result_t result =
      spvValidateWithOptions(createContext(getEnvironment(target)).get(),
                             options.get(), &code, &diagnostic);
  std::string function =
      diagnostic ? findFunction(words, diagnostic->position.index) : "";
  Error error = toError(result, diagnostic);
  return function.empty()
             ? std::move(error)
             : addContext("in '" + function + "'", std::move(error));
}

std::string binary::getName(spv::Op opcode) {
  return std::string("Op") + spvOpcodeString(static_cast<uint32_t>(opcode));
}

std::string binary::getName(spv::Capability capability) {
  // Only the disassembler knows the names of operands.
  Module module;
  module.capabilities.push_back(
      {spv::Op::OpCapability, 0, 0, {Operand::literal(capability)}});
  std::vector<uint32_t> words = module.serialize();
  spv_text text = nullptr;
  if (spvBinaryToText(createContext().get(), words.data(), words.size(),
                      SPV_BINARY_TO_TEXT_OPTION_NO_HEADER, &text,
                      nullptr) != SPV_SUCCESS)
    return std::to_string(static_cast<uint32_t>(capability));
  Owner<spv_text_t> owner(text, spvTextDestroy);
  return StringRef(text->str).split('\n').first.split(' ').second.str();
}
