//===- PushConstants.cpp - How a shader gets its arguments ----------------===//

#include "Conversion/GPUAtomicToSPIRV/PushConstants.h"

#include "Target/Backend.h"

using namespace mlir;
using namespace gpuatomic;

using spirv::StorageClass;

void gpuatomic::readArgumentsFromPushConstants(spirv::FuncOp entry,
                                               const Target &target) {
  unsigned count = entry.getNumArguments();
  if (count == 0)
    return;
  bool isIndirect = !pushesArguments(target, count);
  ImplicitLocOpBuilder b(entry.getLoc(), entry);
  Type i64 = b.getI64Type();
  unsigned slots = isIndirect ? 1 : count;
  SmallVector<uint32_t> offsets;
  for (unsigned i = 0; i < slots; ++i)
    offsets.push_back(argumentSlotBytes * i);
  spirv::StructType::StructDecorationInfo block(spirv::Decoration::Block,
                                                b.getUnitAttr());
  Type type = spirv::PointerType::get(
      spirv::StructType::get(SmallVector<Type>(slots, i64), offsets, {}, block),
      StorageClass::PushConstant);
  auto variable = spirv::GlobalVariableOp::create(
      b, TypeAttr::get(type), b.getStringAttr(entry.getName() + ".arguments"),
      FlatSymbolRefAttr());

  b.setInsertionPointToStart(&entry.front());
  auto constant = [&](TypedAttr number) -> Value {
    return spirv::ConstantOp::create(b, number.getType(), number);
  };
  Value base = spirv::AddressOfOp::create(b, variable);
  auto readSlot = [&](unsigned i) -> Value {
    return spirv::LoadOp::create(
        b, spirv::AccessChainOp::create(b, base,
                                        constant(b.getI32IntegerAttr(i))));
  };
  auto readIndirectly = [&](unsigned i) -> Value {
    Value first = readSlot(0);
    Value address = spirv::IAddOp::create(
        b, first, constant(b.getI64IntegerAttr(argumentSlotBytes * i)));
    Value pointer = spirv::ConvertUToPtrOp::create(
        b, spirv::PointerType::get(i64, StorageClass::PhysicalStorageBuffer),
        address);
    return spirv::LoadOp::create(
        b, pointer,
        spirv::MemoryAccessAttr::get(b.getContext(),
                                     spirv::MemoryAccess::Aligned),
        b.getI32IntegerAttr(8));
  };
  for (BlockArgument argument : entry.getArguments()) {
    if (argument.use_empty())
      continue;
    unsigned i = argument.getArgNumber();
    Value value = isIndirect ? readIndirectly(i) : readSlot(i);
    Type integer = b.getIntegerType(argument.getType().getIntOrFloatBitWidth());
    if (integer != i64)
      value = spirv::UConvertOp::create(b, integer, value);
    if (integer != argument.getType())
      value = spirv::BitcastOp::create(b, argument.getType(), value);
    argument.replaceAllUsesWith(value);
  }
  entry.front().eraseArguments(0, count);
  entry.setFunctionType(b.getFunctionType({}, {}));
}
