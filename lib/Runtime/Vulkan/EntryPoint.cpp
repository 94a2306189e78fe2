//===- EntryPoint.cpp - Cutting a module down to one entry point ----------===//

#include "Runtime/Vulkan/EntryPoint.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;
using namespace gpuatomic::detail;
using spv::Op;

/// The functions that `root` calls, directly or not, and itself.
static SetVector<uint64_t> findCallees(ArrayRef<SPIRVInstruction> instructions,
                                       uint32_t root) {
  DenseMap<uint64_t, SmallVector<uint32_t>> calls;
  for (const SPIRVInstruction &instruction : instructions)
    if (instruction.getOp() == Op::OpFunctionCall)
      calls[instruction.function].push_back(instruction[3]);
  SetVector<uint64_t> reached;
  reached.insert(root);
  for (size_t i = 0; i < reached.size(); ++i)
    reached.insert_range(calls[reached[i]]);
  return reached;
}

std::vector<uint32_t> vk::extractEntryPoint(const SPIRVModule &module,
                                            StringRef name) {
  const SPIRVInstruction *entry = module.findEntryPoint(name);
  if (!entry)
    return {};
  uint32_t root = (*entry)[2];
  SetVector<uint64_t> functions = findCallees(module.instructions, root);
  // From SPIR-V 1.4, the list after the name has every variable in use.
  bool listsAllVariables = module.getMinorVersion() >= 4;
  auto variables = entry->words.drop_front(
      std::min(entry->words.size(), 3 + name.size() / 4 + 1));

  auto isUnused = [&](const SPIRVInstruction &instruction) {
    if (instruction.function != 0)
      return !functions.contains(instruction.function);
    switch (instruction.getOp()) {
    case Op::OpEntryPoint:
      return &instruction != entry;
    case Op::OpExecutionMode:
    case Op::OpExecutionModeId:
      return instruction[1] != root;
    case Op::OpVariable:
      return listsAllVariables && !is_contained(variables, instruction[2]);
    default:
      return false;
    }
  };
  DenseSet<uint64_t> droppedIds;
  for (const SPIRVInstruction &instruction : module.instructions)
    if (isUnused(instruction))
      droppedIds.insert(instruction.getResult());

  std::vector<uint32_t> words(module.header.begin(), module.header.end());
  for (const SPIRVInstruction &instruction : module.instructions) {
    bool annotatesDropped =
        is_contained({Op::OpName, Op::OpDecorate, Op::OpDecorateId,
                      Op::OpDecorateString},
                     instruction.getOp()) &&
        droppedIds.contains(instruction[1]);
    if (!annotatesDropped && !isUnused(instruction))
      append_range(words, instruction.words);
  }
  return words;
}
