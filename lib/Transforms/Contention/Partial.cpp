//===- Partial.cpp - Results that are held ahead of memory ----------------===//

#include "Transforms/Contention/Partial.h"

#include "Analysis/Combining.h"
#include "Transforms/Combine.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace gpuatomic;

Partial::Partial(ArrayRef<ModifyOp> models) {
  ModifyOp first = models.front();
  kind = *getCombiningKind(first.getKind());
  cellType = first.getType();
  fastmath = first.getFastmath();
  subnormals = first.getSubnormals();
  scope = first.getScope();
  for (ModifyOp model : models) {
    fastmath = fastmath & model.getFastmath();
    subnormals = std::max(subnormals, model.getSubnormals());
    scope = std::max(scope, model.getScope());
  }
  // The identity of these two is a NaN.
  if (kind == Kind::MinNumF || kind == Kind::MaxNumF)
    fastmath = bitEnumClear(fastmath, arith::FastMathFlags::nnan);
}

Type Partial::getType() const { return getPartialType(cellType); }

Cell Partial::widenScope(Cell cell) const {
  cell.scope = std::max(cell.scope, scope);
  return cell;
}

Value Partial::getOperand(Emitter &emit, Kind own, Value operand) const {
  if (own != kind)
    operand = buildNegation(emit, operand);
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

ModifyOp Partial::flush(Emitter &emit, Value partial,
                        function_ref<Cell()> getCell) const {
  ModifyOp op;
  emit.ifThen(isNotIdentity(emit, partial), [&] {
    Value value = narrow(emit, partial);
    op = apply(emit, value, widenScope(getCell()));
  });
  return op;
}

void gpuatomic::markFinal(Operation *op) {
  op->setAttr(spreadAttrName, UnitAttr::get(op->getContext()));
}

Register::Register(Emitter &emit, Value first) {
  {
    OpBuilder::InsertionGuard guard(emit.builder);
    Block *block = emit.builder.getBlock();
    while (isa<scf::IfOp, scf::ForOp, scf::WhileOp, scf::ExecuteRegionOp>(
        block->getParentOp()))
      block = block->getParentOp()->getBlock();
    emit.builder.setInsertionPointToStart(&block->getParent()->front());
    memory =
        emit.create<memref::AllocaOp>(MemRefType::get({}, first.getType()));
  }
  set(emit, first);
}

Value Register::get(Emitter &emit) const {
  return emit.create<memref::LoadOp>(memory);
}

void Register::set(Emitter &emit, Value value) const {
  emit.create<memref::StoreOp>(value, memory);
}

static Value copyInvariant(Emitter &emit, Value value, Operation *scope,
                           IRMapping &done) {
  Operation *op = value.getDefiningOp();
  if (!op || !scope->isProperAncestor(op))
    return done.lookupOrDefault(value);
  if (!done.contains(value)) {
    for (Value operand : op->getOperands())
      copyInvariant(emit, operand, scope, done);
    emit.builder.clone(*op, done);
  }
  return done.lookup(value);
}

Cell gpuatomic::recompute(Emitter &emit, Cell cell, Operation *scope) {
  IRMapping none;
  return recompute(emit, std::move(cell), scope, none);
}

Cell gpuatomic::recompute(Emitter &emit, Cell cell, Operation *scope,
                          IRMapping &done) {
  cell.base = copyInvariant(emit, cell.base, scope, done);
  for (Value &index : cell.indices)
    index = copyInvariant(emit, index, scope, done);
  return cell;
}
