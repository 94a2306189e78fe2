//===- BoundBuffers.cpp - Storage buffers in upstream's ABI ---------------===//
//
// A shader cannot cast a pointer, but may declare one binding twice.
//
//===----------------------------------------------------------------------===//

#include "Conversion/GPUAtomicToSPIRV/Lowering.h"
#include "gpuatomic/Conversion/GPUAtomicToSPIRV.h"

using namespace mlir;
using namespace gpuatomic;

using spirv::StorageClass;

/// A second variable on the binding of `buffer`, with another element type.
Value Lowering::getAlias(Value buffer, Type element) {
  std::optional<uint32_t> set, binding;
  if (auto address = buffer.getDefiningOp<spirv::AddressOfOp>()) {
    auto variable = getModule().lookupSymbol<spirv::GlobalVariableOp>(
        address.getVariableAttr());
    set = variable.getDescriptorSet();
    binding = variable.getBinding();
  } else if (auto argument = dyn_cast<BlockArgument>(buffer)) {
    auto function = dyn_cast<spirv::FuncOp>(argument.getOwner()->getParentOp());
    auto abi = function ? function.getArgAttrOfType<spirv::InterfaceVarABIAttr>(
                              argument.getArgNumber(),
                              spirv::getInterfaceVarABIAttrName())
                        : nullptr;
    if (abi) {
      set = abi.getDescriptorSet();
      binding = abi.getBinding();
    }
  }
  if (!set || !binding)
    return nullptr;

  std::string name;
  llvm::raw_string_ostream(name)
      << "gpuatomic_set" << *set << "_binding" << *binding << "_as_" << element;
  auto alias = getModule().lookupSymbol<spirv::GlobalVariableOp>(name);
  if (!alias) {
    OpBuilder::InsertionGuard guard(rewriter);
    rewriter.setInsertionPointToStart(getModule().getBody());
    Type array =
        spirv::RuntimeArrayType::get(element, getStorageBits(element) / 8);
    spirv::StructType::StructDecorationInfo block(spirv::Decoration::Block,
                                                  rewriter.getUnitAttr());
    Type type = spirv::PointerType::get(
        spirv::StructType::get(array, /*offsetInfo=*/0u, {}, block),
        StorageClass::StorageBuffer);
    alias = create<spirv::GlobalVariableOp>(type, name, *set, *binding);
  }
  return create<spirv::AddressOfOp>(alias);
}

/// For a memref that upstream's converter made a struct around an array.
FailureOr<Value> Lowering::getBufferPointer(unsigned base, Type type,
                                            View view) {
  Value offset = getShaderOffset(base);
  if (!offset)
    return emitError(op->getLoc(),
                     "upstream's SPIR-V types need a static layout");
  Type index = offset.getType();
  if (view == View::Imag)
    offset = create<spirv::IAddOp>(offset, constant(index, 8));

  Value buffer = operands[base];
  auto pointer = llvm::cast<spirv::PointerType>(buffer.getType());
  auto getElement = [](Type composite) {
    return llvm::cast<spirv::CompositeType>(composite).getElementType(0);
  };
  Type stored = getElement(getElement(pointer.getPointeeType()));
  if (stored != type)
    buffer = pointer.getStorageClass() == StorageClass::StorageBuffer
                 ? getAlias(buffer, type)
                 : nullptr;
  if (!buffer)
    return emitError(op->getLoc())
           << "this op needs an array of " << stored << " as " << type
           << ", and a shader can retype only a storage buffer with a known "
              "binding; declare the array with integer elements";
  Value position =
      create<spirv::UDivOp>(offset, constant(index, getStorageBits(type) / 8));
  return create<spirv::AccessChainOp>(buffer,
                                      ValueRange{constant(index, 0), position})
      .getResult();
}

void gpuatomic::markAliasedBuffers(Operation *root) {
  using Slot = std::tuple<Operation *, uint32_t, uint32_t>;
  llvm::MapVector<Slot, SmallVector<Operation *, 2>> slots;
  root->walk([&](spirv::GlobalVariableOp variable) {
    if (variable.getDescriptorSet() && variable.getBinding())
      slots[{variable->getParentOp(), *variable.getDescriptorSet(),
             *variable.getBinding()}]
          .push_back(variable);
  });
  for (const auto &[slot, variables] : slots)
    if (variables.size() > 1)
      for (Operation *variable : variables)
        variable->setAttr("aliased", UnitAttr::get(root->getContext()));
}
