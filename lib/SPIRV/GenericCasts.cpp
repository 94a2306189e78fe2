//===- GenericCasts.cpp - Tests of a generic pointer's memory -------------===//

#include "SPIRV/Rewrites.h"
#include "llvm/ADT/DenseSet.h"

using namespace llvm;
using namespace gpuatomic::binary;
using spv::Op;

void gpuatomic::binary::castGenericPointersAsBytes(Module &module) {
  DenseSet<Id> bytes, bytePointers;
  for (const Inst &type : module.globals) {
    if (type.opcode == Op::OpTypeInt && type.get(0) == 8)
      bytes.insert(type.result);
    if (type.opcode == Op::OpTypePointer && bytes.contains(type.get(1)))
      bytePointers.insert(type.result);
  }
  // Duplicates are merged later.
  auto declarePointer = [&](Operand storage) {
    Id byte = module.createId(), pointer = module.createId();
    module.globals.push_back(
        {Op::OpTypeInt, 0, byte, {Operand::literal(8), Operand::literal(0)}});
    module.globals.push_back(
        {Op::OpTypePointer, 0, pointer, {storage, Operand::id(byte)}});
    return pointer;
  };

  for (Function &function : module.functions) {
    for (Inst &inst : std::exchange(function.body, {})) {
      if (inst.opcode == Op::OpGenericCastToPtrExplicit &&
          !bytePointers.contains(inst.type)) {
        Id generic = module.createId(), named = module.createId();
        Operand storage = inst.operands[1];
        function.body.push_back(
            {Op::OpBitcast,
             declarePointer(Operand::literal(spv::StorageClass::Generic)),
             generic,
             {inst.operands[0]}});
        function.body.push_back({inst.opcode,
                                 declarePointer(storage),
                                 named,
                                 {Operand::id(generic), storage}});
        inst.opcode = Op::OpBitcast;
        inst.operands = {Operand::id(named)};
      }
      function.body.push_back(std::move(inst));
    }
  }
}
