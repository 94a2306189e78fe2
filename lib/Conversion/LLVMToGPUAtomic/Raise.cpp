//===- Raise.cpp - Builds the stub of an atomic ---------------------------===//

#include "Conversion/LLVMToGPUAtomic/Raise.h"

#include "Analysis/Combining.h"
#include "Analysis/Fences.h"
#include "Conversion/LLVMToGPUAtomic/Origins.h"
#include "Transforms/Combine.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace gpuatomic;

using Access = Request::Access;

/// A float stays one. Anything else is its bits.
static Type convertScalar(Builder &builder, llvm::Type *type, unsigned bits) {
  if (type->isHalfTy())
    return builder.getF16Type();
  if (type->isBFloatTy())
    return builder.getBF16Type();
  if (type->isFloatTy())
    return builder.getF32Type();
  if (type->isDoubleTy())
    return builder.getF64Type();
  return builder.getIntegerType(bits);
}

static Cell getCell(const Site &site, Value pointer) {
  Cell cell(pointer, {}, site.scope, site.order);
  SpaceSet spaces = getSpaces(site.pointer, *site.instruction->getModule());
  if (spaces == Space::Private || !spaces.contains(Space::Private))
    cell.space = spaces.summarize();
  return cell;
}

/// The bits of a cell after a modify, from the bits before it.
static Value combineBits(Emitter &emit, const Site &site, Value current,
                         Value operand) {
  Type whole = current.getType();
  unsigned bits = site.type->getScalarSizeInBits();
  Type element = convertScalar(emit.builder, site.type->getScalarType(), bits);
  Value all = emit.constant(whole, 0);
  for (unsigned low = 0; low < whole.getIntOrFloatBitWidth(); low += bits) {
    auto extract = [&](Value vector) {
      return emit.fromBits(
          emit.resize(emit.shr(vector, low), emit.getInt(bits)), element);
    };
    Value lane = extract(current);
    lane = emit.toBits(buildCombine(emit, site.kind, lane, extract(operand)));
    all = emit.bitOr(all, emit.shl(emit.resize(lane, whole), low));
  }
  return all;
}

/// Gives the old value, for an access that reads.
static Value buildAccess(Emitter &emit, const Site &site, const Cell &cell,
                         Type type, ValueRange bits, bool mayMeetFence) {
  auto get = [&](unsigned i) { return emit.fromBits(bits[i], type); };
  if (site.access == Access::Load)
    return emit.create<LoadOp>(type, cell);
  if (site.access == Access::Store) {
    emit.create<StoreOp>(get(0), cell);
    return nullptr;
  }
  if (site.access == Access::CompareExchange) {
    Value expected = get(0);
    auto exchange = emit.create<CompareExchangeOp>(
        expected, get(1), cell.withOrder(join(site.order, site.failure)));
    exchange.setFailure(site.failure);
    return exchange.getOld();
  }
  // LLVM's vector is atomic as a whole, and the dialect's element by element.
  if (site.type->isVectorTy() && site.kind != Kind::Assign)
    return emit.create<UpdateOp>(type, cell, [&](Value current) {
      return combineBits(emit, site, current, bits[0]);
    });
  auto modify = emit.create<ModifyOp>(site.kind, get(0), cell);
  if (mayMeetFence || followsThread(site.pointer))
    modify->setAttr(spreadAttrName, emit.builder.getUnitAttr());
  return modify;
}

func::FuncOp gpuatomic::raise(OpBuilder &builder, Location loc, StringRef name,
                              const Site &site, bool mayMeetFence) {
  OpBuilder::InsertionGuard guard(builder);
  Emitter emit(builder, loc);
  auto begin = [&](TypeRange inputs, TypeRange results) {
    auto stub = emit.create<func::FuncOp>(
        name, builder.getFunctionType(inputs, results));
    // The other stubs are not its callers. What its thread runs is known here.
    stub->setAttr(unfencedAttrName, builder.getUnitAttr());
    builder.setInsertionPointToStart(stub.addEntryBlock());
    return stub;
  };
  if (site.access == Access::Fence) {
    func::FuncOp stub = begin({}, {});
    emit.create<FenceOp>(site.scope, site.order);
    emit.create<func::ReturnOp>();
    return stub;
  }

  // The dialect reads address spaces as NVPTX does, and SPIR's 4 as generic.
  // SPIR's private 0 passes for generic too, and the space clause tells which.
  const llvm::Module &module = *site.instruction->getModule();
  unsigned addressSpace =
      getDeclaredSpace(site.pointer, module) == Space::Global
          ? getAddressSpace(Space::Global)
          : site.pointer->getType()->getPointerAddressSpace();
  unsigned width = module.getDataLayout().getTypeSizeInBits(site.type);
  Type bits = emit.getInt(width);
  SmallVector<Type, 3> inputs = {
      LLVM::LLVMPointerType::get(builder.getContext(), addressSpace)};
  inputs.append((site.expected ? 1 : 0) + (site.operand ? 1 : 0), bits);
  // A fence acquires only through an atomic that gives its old value.
  bool returns = !site.instruction->use_empty() ||
                 site.result == Site::Result::Succeeded ||
                 (mayMeetFence && site.access == Access::Modify &&
                  !site.instruction->getType()->isVoidTy());
  func::FuncOp stub = begin(inputs, returns ? TypeRange(bits) : TypeRange());

  ValueRange values = stub.getArguments().drop_front();
  Value old = buildAccess(emit, site, getCell(site, stub.getArgument(0)),
                          convertScalar(builder, site.type, width), values,
                          mayMeetFence);
  if (!returns) {
    emit.create<func::ReturnOp>();
    return stub;
  }
  Value result = emit.toBits(old);
  if (site.result == Site::Result::New && site.kind != Kind::Assign)
    result = combineBits(emit, site, result, values[0]);
  emit.create<func::ReturnOp>(result);
  return stub;
}
