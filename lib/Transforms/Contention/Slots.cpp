//===- Slots.cpp - Partial results in workgroup memory --------------------===//

#include "Transforms/Contention/Slots.h"

#include "Target/Backend.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVAttributes.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace gpuatomic;

bool Workgroup::hasOneThread() const { return isOneInteger(size); }

Value Workgroup::declare(Emitter &emit, Type element, unsigned count) const {
  MLIRContext *context = element.getContext();
  auto getType = [&](Attribute space) {
    return MemRefType::get(count, element, nullptr, space);
  };
  FunctionOpInterface owner = function;
  OpBuilder::InsertionGuard guard(emit.builder);
  emit.builder.setInsertionPointToStart(&owner.front());
  if (hasOneThread())
    return emit.create<memref::AllocaOp>(getType(
        gpu::AddressSpaceAttr::get(context, gpu::AddressSpace::Private)));

  // Each form is the one that upstream's conversion for the back end takes.
  if (!getBackend(target).takesAttributions)
    return emit.create<memref::AllocOp>(getType(
        spirv::StorageClassAttr::get(context, spirv::StorageClass::Workgroup)));
  MemRefType type = getType(
      gpu::AddressSpaceAttr::get(context, gpu::AddressSpace::Workgroup));
  if (launchBytes) {
    Value all = emit.create<gpu::DynamicSharedMemoryOp>(MemRefType::get(
        ShapedType::kDynamic, emit.getInt(8), nullptr, type.getMemorySpace()));
    Value start = emit.index(*launchBytes);
    *launchBytes += llvm::alignTo(count * getStorageBits(element) / 8, 16);
    return emit.create<memref::ViewOp>(type, all, start, ValueRange());
  }
  if (auto kernel = dyn_cast<gpu::GPUFuncOp>(*owner))
    return kernel.addWorkgroupAttribution(type, emit.loc);
  return emit.create<memref::AllocOp>(type);
}

static Value toIndex(Emitter &emit, Value slot) {
  return emit.resize(slot, emit.getIndex());
}

Cell gpuatomic::getSlot(Emitter &emit, Value array, Value slot) {
  return Cell(array, toIndex(emit, slot), Scope::Workgroup);
}

Value gpuatomic::readSlot(Emitter &emit, Value array, Value slot) {
  return emit.create<memref::LoadOp>(array, toIndex(emit, slot));
}

void gpuatomic::writeSlot(Emitter &emit, Value array, Value slot, Value value) {
  emit.create<memref::StoreOp>(value, array, toIndex(emit, slot));
}

Value gpuatomic::hashWord(Emitter &emit, Value word, unsigned bits) {
  // This is 2^32 over the golden ratio.
  return emit.shr(emit.mul(word, 0x9e3779b1), 32 - bits);
}

Slots::Slots(Emitter &emit, const Workgroup &workgroup, const Partial &partial,
             unsigned capacity, bool addsInHalves)
    : partial(partial) {
  Type element = addsInHalves ? emit.getInt(32) : partial.getType();
  values = workgroup.declare(emit, element, capacity);
  if (addsInHalves)
    highHalves = workgroup.declare(emit, element, capacity);
}

void Slots::clear(Emitter &emit, Value slot) const {
  if (!highHalves)
    return writeSlot(emit, values, slot, partial.getIdentity(emit));
  for (Value half : {values, highHalves})
    writeSlot(emit, half, slot, emit.constant(emit.getInt(32), 0));
}

void Slots::update(Emitter &emit, Value slot, Value operand) const {
  auto apply = [&](Value array, Value value) {
    ModifyOp op = partial.apply(emit, value, getSlot(emit, array, slot));
    markFinal(op);
    return op.getResult();
  };
  if (!highHalves) {
    apply(values, operand);
    return;
  }
  Type i32 = emit.getInt(32);
  Value bits = emit.toBits(operand), low = emit.resize(bits, i32);
  Value carries = emit.lt(emit.add(apply(values, low), low), low);
  Value high =
      emit.add(emit.resize(emit.shr(bits, 32), i32), emit.resize(carries, i32));
  emit.ifThen(emit.ne(high, 0), [&] { apply(highHalves, high); });
}

Value Slots::read(Emitter &emit, Value slot) const {
  Value value = readSlot(emit, values, slot);
  if (!highHalves)
    return value;
  Type i64 = emit.getInt(64);
  Value high = emit.shl(emit.resize(readSlot(emit, highHalves, slot), i64), 32);
  return emit.resize(emit.bitOr(high, emit.resize(value, i64)),
                     partial.getType());
}
