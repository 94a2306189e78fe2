//===- Placeholders.cpp - Calls that stand for instructions ---------------===//

#include "SPIRV/Rewrites.h"
#include "Support/Error.h"
#include "gpuatomic/SPIRV/Binary.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::binary;
using spv::Op;

namespace {
/// What a placeholder stands for.
struct Meaning {
  Op opcode;
  /// For `OpExtInst`, which is named `12.NUMBER`: the instruction of
  /// OpenCL.std.
  uint32_t extended = 0;
};
} // namespace

static Expected<DenseMap<Id, Meaning>> findPlaceholders(const Module &module) {
  DenseMap<Id, Meaning> meanings;
  for (const Inst &inst : module.annotations) {
    std::optional<Linkage> linkage = Linkage::match(inst);
    if (!linkage || !linkage->isImport)
      continue;
    StringRef name = linkage->name;
    if (!name.consume_front(spirvPlaceholderPrefix))
      continue;
    auto [first, rest] = name.split('.');
    uint16_t opcode = 0;
    uint32_t extended = 0;
    if (first.getAsInteger(10, opcode) ||
        (Op(opcode) == Op::OpExtInst && rest.consumeInteger(10, extended)))
      return makeError("the placeholder '" + linkage->name +
                       "' names no opcode");
    meanings[linkage->id] = {Op(opcode), extended};
  }
  return meanings;
}

static Id importOpenCL(Module &module) {
  constexpr StringLiteral name = "OpenCL.std";
  for (const Inst &set : module.instructionSets)
    if (set.getString(0) == name)
      return set.result;
  Inst set = {Op::OpExtInstImport, 0, module.createId(), {}};
  set.appendString(name);
  return module.instructionSets.emplace_back(std::move(set)).result;
}

Error binary::replacePlaceholders(Module &module) {
  for (Inst &inst : module.annotations)
    if (module.isKernel() && inst.isDecoration(spv::Decoration::Location))
      inst.operands[1] = Operand::literal(spv::Decoration::Alignment);

  Expected<DenseMap<Id, Meaning>> meanings = findPlaceholders(module);
  if (!meanings)
    return meanings.takeError();
  if (meanings->empty())
    return Error::success();

  bool needsOpenCL = any_of(*meanings, [](const auto &it) {
    return it.second.opcode == Op::OpExtInst;
  });
  Id openCL = needsOpenCL ? importOpenCL(module) : 0;
  Definitions definitions(module);
  module.forEach([&](Inst &inst) {
    if (inst.opcode != Op::OpFunctionCall)
      return;
    auto found = meanings->find(inst.get(0));
    if (found == meanings->end())
      return;
    inst.opcode = found->second.opcode;
    inst.operands.erase(inst.operands.begin());
    if (inst.opcode == Op::OpExtInst)
      inst.operands.insert(
          inst.operands.begin(),
          {Operand::id(openCL), Operand::literal(found->second.extended)});
    if (definitions[inst.type].opcode == Op::OpTypeVoid)
      inst.type = inst.result = 0;
  });

  // The grammar checks the new instructions, and tells their scopes and
  // semantics from their other operands.
  return Module::parse(module.serialize()).moveInto(module);
}
