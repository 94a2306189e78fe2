//===- Partial.cpp - Results that are held ahead of memory ----------------===//

#include "Transforms/Contention/Partial.h"

#include "Analysis/Combining.h"
#include "Transforms/Combine.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace gpuatomic;

Partial::Partial(ModifyOp model)
    : kind(model.getKind()), cellType(model.getType()),
      fastmath(model.getFastmath()), subnormals(model.getSubnormals()) {
  // The identity of these two is a NaN.
  if (kind == Kind::MinNumF || kind == Kind::MaxNumF)
    fastmath = bitEnumClear(fastmath, arith::FastMathFlags::nnan);
}

Type Partial::getType(Type cellType) {
  if (getStorageBits(cellType) >= 32)
    return cellType;
  Builder builder(cellType.getContext());
  return cellType.isInteger() ? Type(builder.getI32Type())
                              : builder.getF32Type();
}

Value Partial::widen(Emitter &emit, Value operand) const {
  if (cellType == getType())
    return operand;
  if (isa<FloatType>(cellType))
    return emit.fold<arith::ExtFOp>(getType(), operand);
  return emit.resize(operand, getType(),
                     kind == Kind::MinS || kind == Kind::MaxS);
}

Value Partial::narrow(Emitter &emit, Value partial) const {
  if (cellType != getType() && isa<FloatType>(cellType))
    return emit.fold<arith::TruncFOp>(cellType, partial);
  return emit.resize(partial, cellType);
}

Value Partial::getIdentity(Emitter &emit) const {
  return buildIdentity(emit, kind, getType());
}

Value Partial::combine(Emitter &emit, Value a, Value b) const {
  return buildCombine(emit, kind, a, b);
}

ModifyOp Partial::apply(Emitter &emit, Value value, const Cell &cell) const {
  auto op = emit.create<ModifyOp>(kind, value, cell);
  op.setFastmath(fastmath);
  op.setSubnormals(subnormals);
  return op;
}

Value Partial::isNotIdentity(Emitter &emit, Value partial) const {
  Value bits = emit.toBits(partial);
  return emit.ne(bits, emit.toBits(getIdentity(emit)));
}

void Partial::flush(Emitter &emit, Value partial, function_ref<Cell()> getCell,
                    bool isSpread) const {
  emit.ifThen(isNotIdentity(emit, partial), [&] {
    Value value = narrow(emit, partial);
    ModifyOp op = apply(emit, value, getCell());
    if (isSpread)
      op->setAttr(spreadAttrName, emit.builder.getUnitAttr());
  });
}

void Partial::spill(Emitter &emit, Value partial,
                    function_ref<Cell()> getCell) const {
  Partial wide = *this;
  wide.cellType = getType();
  wide.flush(emit, partial, getCell, /*isSpread=*/true);
}

Value gpuatomic::createRegister(Emitter &emit, Type type) {
  OpBuilder::InsertionGuard guard(emit.builder);
  auto function = emit.builder.getBlock()
                      ->getParent()
                      ->getParentOfType<FunctionOpInterface>();
  emit.builder.setInsertionPointToStart(&function.front());
  return emit.create<memref::AllocaOp>(MemRefType::get({}, type));
}

static Value copyInvariant(Emitter &emit, Value value, Operation *scope,
                           IRMapping &done) {
  Operation *op = value.getDefiningOp();
  if (!op || !scope->isProperAncestor(op))
    return value;
  if (!done.contains(value)) {
    for (Value operand : op->getOperands())
      copyInvariant(emit, operand, scope, done);
    emit.builder.clone(*op, done);
  }
  return done.lookup(value);
}

Cell gpuatomic::recompute(Emitter &emit, Cell cell, Operation *scope) {
  IRMapping done;
  cell.base = copyInvariant(emit, cell.base, scope, done);
  for (Value &index : cell.indices)
    index = copyInvariant(emit, index, scope, done);
  return cell;
}
