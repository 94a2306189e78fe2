//===- EntryPoint.cpp - Cutting a module down to one entry point ----------===//

#include "Runtime/Modules/EntryPoint.h"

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

/// A set that has every variable which `entry` needs. Without the grammar a
/// literal cannot be told from an id, so below SPIR-V 1.4 it may have more.
static DenseSet<uint64_t> findVariables(const SPIRVModule &module,
                                        const SPIRVInstruction &entry,
                                        StringRef name,
                                        const SetVector<uint64_t> &functions) {
  DenseSet<uint64_t> used;
  auto addWords = [&](const SPIRVInstruction &instruction, size_t first) {
    for (size_t i = first; i < instruction.words.size(); ++i)
      used.insert(instruction[i]);
  };
  // From SPIR-V 1.4, the list after the name has every variable in use.
  if (module.getMinorVersion() < 4)
    for (const SPIRVInstruction &instruction : module.instructions)
      if (functions.contains(instruction.function))
        addWords(instruction, 1);
  addWords(entry, 3 + name.size() / 4 + 1);

  // Constants and initial values may hold the address of an earlier variable.
  for (const SPIRVInstruction &instruction : reverse(module.instructions)) {
    Op op = instruction.getOp();
    if (op == Op::OpConstantComposite || op == Op::OpSpecConstantComposite)
      addWords(instruction, 3);
    if (op == Op::OpSpecConstantOp ||
        (op == Op::OpVariable && used.contains(instruction.getResult())))
      addWords(instruction, 4);
  }
  return used;
}

std::vector<uint32_t>
gpuatomic::detail::extractEntryPoints(const SPIRVModule &module,
                                      ArrayRef<StringRef> names) {
  DenseSet<const SPIRVInstruction *> entries;
  DenseSet<uint64_t> functions, variables;
  for (StringRef name : names) {
    const SPIRVInstruction *entry = module.findEntryPoint(name);
    if (!entry)
      return {};
    entries.insert(entry);
    SetVector<uint64_t> callees = findCallees(module.instructions, (*entry)[2]);
    functions.insert_range(callees);
    variables.insert_range(findVariables(module, *entry, name, callees));
  }

  auto isUnused = [&](const SPIRVInstruction &instruction) {
    if (instruction.function != 0)
      return !functions.contains(instruction.function);
    switch (instruction.getOp()) {
    case Op::OpEntryPoint:
      return !entries.contains(&instruction);
    case Op::OpExecutionMode:
    case Op::OpExecutionModeId:
      return none_of(entries, [&](const SPIRVInstruction *entry) {
        return (*entry)[2] == instruction[1];
      });
    case Op::OpVariable:
      return !variables.contains(instruction.getResult());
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

/// The CrossWorkgroup variables that are not declared constant, and the
/// pointers into them.
static DenseSet<uint64_t> findGlobalPointers(const SPIRVModule &module) {
  DenseSet<uint64_t> constants, pointers;
  for (const SPIRVInstruction &instruction : module.instructions) {
    Op op = instruction.getOp();
    if (op == Op::OpDecorate &&
        instruction[2] == to_underlying(spv::Decoration::Constant))
      constants.insert(instruction[1]);
    bool isVariable =
        op == Op::OpVariable &&
        instruction[3] == to_underlying(spv::StorageClass::CrossWorkgroup) &&
        !constants.contains(instruction.getResult());
    bool isDerived =
        is_contained({Op::OpAccessChain, Op::OpInBoundsAccessChain,
                      Op::OpPtrAccessChain, Op::OpInBoundsPtrAccessChain,
                      Op::OpBitcast, Op::OpPtrCastToGeneric},
                     op) &&
        pointers.contains(instruction[3]);
    if (isVariable || isDerived)
      pointers.insert(instruction.getResult());
  }
  return pointers;
}

bool gpuatomic::detail::canSeparateEntryPoints(const SPIRVModule &module) {
  DenseSet<uint64_t> pointers = findGlobalPointers(module);
  // Any use but a load may write, or let the address escape.
  auto mayChangeGlobal = [&](const SPIRVInstruction &instruction) {
    Op op = instruction.getOp();
    SPIRVWords operands = instruction.words.drop_front();
    if (op == Op::OpVariable || op == Op::OpSpecConstantOp)
      operands = operands.drop_front(std::min<size_t>(3, operands.size()));
    else if (op == Op::OpStore)
      operands = operands.take_front(2);
    else if (op == Op::OpLoad || pointers.contains(instruction.getResult()) ||
             (instruction.function == 0 && op != Op::OpConstantComposite &&
              op != Op::OpSpecConstantComposite))
      return false;
    return any_of(operands, [&](uint32_t id) { return pointers.contains(id); });
  };
  // These name functions and variables in ways that extraction does not follow.
  auto hidesReferences = [](const SPIRVInstruction &instruction) {
    return instruction.function == 0 &&
           is_contained({Op::OpExtInst, Op::OpGroupDecorate,
                         Op::OpConstantFunctionPointerINTEL},
                        instruction.getOp());
  };
  return none_of(module.instructions, mayChangeGlobal) &&
         none_of(module.instructions, hidesReferences);
}
