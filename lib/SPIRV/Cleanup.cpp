//===- Cleanup.cpp - Removing duplicate and unused declarations -----------===//

#include "SPIRV/Rewrites.h"
#include "llvm/ADT/DenseSet.h"

#include <map>

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::binary;
using spv::Op;

/// Tells whether the instruction only says something about its first operand.
static bool describesId(const Inst &inst) {
  return is_contained({Op::OpName, Op::OpMemberName, Op::OpDecorate,
                       Op::OpDecorateId, Op::OpDecorateString,
                       Op::OpMemberDecorate, Op::OpMemberDecorateString},
                      inst.opcode);
}

/// Removes the names and decorations of ids that have no definition.
static void removeDanglingDescriptions(Module &module) {
  DenseSet<Id> defined;
  module.forEach([&](Inst &inst) { defined.insert(inst.result); });
  for (std::vector<Inst> *section : {&module.debug, &module.annotations})
    erase_if(*section, [&](const Inst &inst) {
      return describesId(inst) && !defined.contains(inst.get(0));
    });
}

void binary::mergeDuplicateTypes(Module &module) {
  // A decoration or a forward declaration gives a type an identity.
  DenseSet<Id> distinct;
  for (const Inst &inst : module.annotations)
    distinct.insert(inst.get(0));

  DenseMap<Id, Id> replacements;
  auto replaceUses = [&](Inst &inst) {
    inst.type = replacements.lookup_or(inst.type, inst.type);
    for (Operand &operand : inst.operands)
      if (operand.isId())
        operand.word = replacements.lookup_or(operand.word, operand.word);
  };

  std::map<SmallVector<uint32_t, 4>, Id> firstDeclarations;
  for (Inst &inst : module.globals) {
    replaceUses(inst);
    if (inst.opcode == Op::OpTypeForwardPointer)
      distinct.insert(inst.get(0));
    bool isStructural = inst.isBetween(Op::OpTypeVoid, Op::OpTypeMatrix) ||
                        inst.isBetween(Op::OpTypePointer, Op::OpTypeFunction);
    if (!isStructural || distinct.contains(inst.result))
      continue;
    SmallVector<uint32_t, 4> key = {static_cast<uint32_t>(inst.opcode)};
    for (const Operand &operand : inst.operands)
      key.push_back(operand.word);
    auto [first, isNew] = firstDeclarations.try_emplace(key, inst.result);
    if (!isNew)
      replacements[inst.result] = first->second;
  }
  if (replacements.empty())
    return;

  erase_if(module.globals, [&](const Inst &inst) {
    return replacements.contains(inst.result);
  });
  removeDanglingDescriptions(module);
  module.forEach(replaceUses);
}

/// Returns the ids that matter even if no function uses them.
static DenseSet<Id> getRoots(const Module &module) {
  DenseSet<Id> roots;
  auto keep = [&](Id id) { roots.insert(id); };
  for (const Inst &inst : module.executionModes)
    inst.forEachUse(keep);
  for (const Inst &inst : module.annotations) {
    std::optional<Linkage> linkage = Linkage::match(inst);
    bool isWorkgroupSize =
        inst.isDecoration(spv::Decoration::BuiltIn) &&
        inst.get<spv::BuiltIn>(2) == spv::BuiltIn::WorkgroupSize;
    if ((linkage && !linkage->isImport) ||
        (isWorkgroupSize && !module.isKernel()) ||
        inst.isDecoration(spv::Decoration::SpecId) ||
        inst.opcode == Op::OpDecorateId || !describesId(inst))
      inst.forEachUse(keep);
  }
  return roots;
}

void binary::removeUnusedGlobals(Module &module) {
  DenseSet<Id> used = getRoots(module);
  auto markUses = [&](const Inst &inst) {
    inst.forEachUse([&](Id id) { used.insert(id); });
  };

  // Declarations go first, as the layout of a module demands.
  auto firstDefinition =
      partition(module.functions, std::mem_fn(&Function::isDeclaration));
  for (Function &function : make_range(firstDefinition, module.functions.end()))
    for_each(function.body, markUses);
  erase_if(module.functions, [&](const Function &function) {
    return function.isDeclaration() && !used.contains(function.getId());
  });
  for (const Function &function : module.functions)
    if (function.isDeclaration())
      for_each(function.body, markUses);

  // A global uses only earlier ones, so one pass from the end finds them all.
  // The exception, a pointer that is declared forward, is always kept.
  for (const Inst &inst : module.globals)
    if (inst.opcode == Op::OpTypeForwardPointer)
      markUses(inst);
  auto isUnused = [&](const Inst &inst) {
    return inst.result && !used.contains(inst.result);
  };
  for (const Inst &inst : reverse(module.globals))
    if (!isUnused(inst))
      markUses(inst);
  erase_if(module.globals, isUnused);
  removeDanglingDescriptions(module);
}
