//===- Module.cpp - A SPIR-V binary, split into instructions --------------===//

#include "SPIRV/Module.h"

#include "SPIRV/Tools.h"
#include "Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::binary;
using spv::Op;

std::string Inst::getString(size_t index) const {
  std::string text;
  while (char c = get(index + text.size() / 4) >> (text.size() % 4 * 8))
    text += c;
  return text;
}

void Inst::appendString(StringRef text) {
  // The last word holds at least one zero byte.
  for (size_t start = 0; start <= text.size(); start += 4) {
    uint32_t word = 0;
    for (auto [index, c] : enumerate(text.substr(start, 4).bytes()))
      word |= uint32_t(c) << (index * 8);
    operands.push_back(Operand::literal(word));
  }
}

bool Inst::isAtomic() const {
  return isBetween(Op::OpAtomicLoad, Op::OpAtomicXor) ||
         is_contained({Op::OpAtomicFlagTestAndSet, Op::OpAtomicFlagClear,
                       Op::OpAtomicFAddEXT, Op::OpAtomicFMinEXT,
                       Op::OpAtomicFMaxEXT},
                      opcode);
}

void Inst::forEachUse(function_ref<void(Id)> visit) const {
  if (type)
    visit(type);
  for (const Operand &operand : operands)
    if (operand.isId())
      visit(operand.word);
}

bool Function::isDeclaration() const {
  return none_of(body,
                 [](const Inst &inst) { return inst.opcode == Op::OpLabel; });
}

std::optional<Linkage> Linkage::match(const Inst &inst) {
  if (!inst.isDecoration(spv::Decoration::LinkageAttributes))
    return std::nullopt;
  auto type = inst.get<spv::LinkageType>(inst.operands.size() - 1);
  return Linkage{inst.get(0), inst.getString(2),
                 type == spv::LinkageType::Import};
}

/// Returns the section for an instruction that stands outside any function.
static std::vector<Inst> &getSection(Module &module, Op opcode) {
  switch (opcode) {
  case Op::OpCapability:
    return module.capabilities;
  case Op::OpExtension:
    return module.extensions;
  case Op::OpExtInstImport:
    return module.instructionSets;
  case Op::OpEntryPoint:
    return module.entryPoints;
  case Op::OpExecutionMode:
  case Op::OpExecutionModeId:
    return module.executionModes;
  case Op::OpString:
  case Op::OpSource:
  case Op::OpSourceContinued:
  case Op::OpSourceExtension:
  case Op::OpName:
  case Op::OpMemberName:
  case Op::OpModuleProcessed:
    return module.debug;
  case Op::OpDecorate:
  case Op::OpDecorateId:
  case Op::OpDecorateString:
  case Op::OpMemberDecorate:
  case Op::OpMemberDecorateString:
  case Op::OpDecorationGroup:
  case Op::OpGroupDecorate:
  case Op::OpGroupMemberDecorate:
    return module.annotations;
  default:
    return module.globals;
  }
}

Expected<Module> Module::parse(ArrayRef<uint32_t> words) {
  Module module;
  bool inFunction = false;
  Id largestId = 0;
  auto add = [&](Inst inst) {
    largestId = std::max(largestId, inst.result);
    inst.forEachUse([&](Id id) { largestId = std::max(largestId, id); });
    Op opcode = inst.opcode;
    if (opcode == Op::OpFunction) {
      module.functions.emplace_back();
      inFunction = true;
    }
    if (inFunction)
      module.functions.back().body.push_back(std::move(inst));
    else if (opcode == Op::OpMemoryModel)
      module.memoryModel = std::move(inst);
    else
      getSection(module, opcode).push_back(std::move(inst));
    if (opcode == Op::OpFunctionEnd)
      inFunction = false;
  };
  if (Error error = parseInstructions(words, add))
    return error;
  if (module.memoryModel.opcode != Op::OpMemoryModel)
    return makeError("invalid SPIR-V: there is no OpMemoryModel");

  module.version = (words[1] >> 16 & 0xff) * 10 + (words[1] >> 8 & 0xff);
  module.generator = words[2];
  module.bound = words[3];
  // The specification's limit also keeps ids clear of the maps' reserved keys.
  if (largestId >= module.bound || module.bound > 0x3fffff)
    return makeError("invalid SPIR-V: an id is out of bounds");
  return module;
}

std::vector<uint32_t> Module::serialize() const {
  std::vector<uint32_t> words = {spv::MagicNumber,
                                 version / 10 << 16 | version % 10 << 8,
                                 generator, bound, 0};
  forEach([&](const Inst &inst) {
    size_t start = words.size();
    words.push_back(static_cast<uint32_t>(inst.opcode));
    for (Id id : {inst.type, inst.result})
      if (id)
        words.push_back(id);
    for (const Operand &operand : inst.operands)
      words.push_back(operand.word);
    words[start] |= (words.size() - start) << spv::WordCountShift;
  });
  return words;
}

template <typename ModuleT, typename Visitor>
static void visitSections(ModuleT &module, Visitor visit) {
  for (auto *section :
       {&module.capabilities, &module.extensions, &module.instructionSets})
    for_each(*section, visit);
  visit(module.memoryModel);
  for (auto *section : {&module.entryPoints, &module.executionModes,
                        &module.debug, &module.annotations, &module.globals})
    for_each(*section, visit);
  for (auto &function : module.functions)
    for_each(function.body, visit);
}

void Module::forEach(function_ref<void(const Inst &)> visit) const {
  visitSections(*this, visit);
}

void Module::forEach(function_ref<void(Inst &)> visit) {
  visitSections(*this, visit);
}

Definitions::Definitions(const Module &module) {
  module.forEach([&](const Inst &inst) {
    if (inst.result)
      definitions[inst.result] = &inst;
  });
}

const Inst &Definitions::operator[](Id id) const {
  static const Inst undefined;
  return *definitions.lookup_or(id, &undefined);
}

std::optional<uint64_t> Definitions::getConstant(Id id) const {
  const Inst &inst = (*this)[id];
  if (inst.opcode != Op::OpConstant && inst.opcode != Op::OpConstantNull)
    return std::nullopt;
  return inst.get<uint64_t>(1) << 32 | inst.get(0);
}

Scalar binary::getFloatType(unsigned width) {
  return width == 16 ? Scalar::F16 : width == 32 ? Scalar::F32 : Scalar::F64;
}

Scalar binary::getFloatType(const Inst &type) {
  bool hasEncoding = type.operands.size() > 1;
  return hasEncoding ? Scalar::BF16 : getFloatType(type.get(0));
}

std::string binary::describeVersion(unsigned version) {
  return formatv("SPIR-V {0}.{1}", version / 10, version % 10);
}
