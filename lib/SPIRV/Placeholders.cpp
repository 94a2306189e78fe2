//===- Placeholders.cpp - Calls that stand for instructions ---------------===//

#include "SPIRV/Rewrites.h"
#include "Support/Error.h"
#include "gpuatomic/SPIRV/Binary.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::binary;
using spv::Op;

/// Maps each placeholder function to its opcode.
static Expected<DenseMap<Id, Op>> findPlaceholders(const Module &module) {
  DenseMap<Id, Op> opcodes;
  for (const Inst &inst : module.annotations) {
    std::optional<Linkage> linkage = Linkage::match(inst);
    if (!linkage || !linkage->isImport)
      continue;
    StringRef name = linkage->name;
    if (!name.consume_front(spirvPlaceholderPrefix))
      continue;
    uint16_t opcode;
    if (name.split('.').first.getAsInteger(10, opcode))
      return makeError("the placeholder '" + linkage->name +
                       "' names no opcode");
    opcodes[linkage->id] = Op(opcode);
  }
  return opcodes;
}

Error binary::replacePlaceholders(Module &module) {
  Expected<DenseMap<Id, Op>> opcodes = findPlaceholders(module);
  if (!opcodes)
    return opcodes.takeError();
  if (opcodes->empty())
    return Error::success();

  Definitions definitions(module);
  module.forEach([&](Inst &inst) {
    if (inst.opcode != Op::OpFunctionCall)
      return;
    auto found = opcodes->find(inst.get(0));
    if (found == opcodes->end())
      return;
    inst.opcode = found->second;
    inst.operands.erase(inst.operands.begin());
    if (definitions[inst.type].opcode == Op::OpTypeVoid)
      inst.type = inst.result = 0;
  });

  // The grammar checks the new instructions, and tells their scopes and
  // semantics from their other operands.
  return Module::parse(module.serialize()).moveInto(module);
}
