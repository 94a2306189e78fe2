//===- Ops.cpp - Syntax, builders, effects and folders of the ops ---------===//

#include "gpuatomic/IR/Ops.h"

#include "IR/Bytecode.h"
#include "IR/Exprs.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace gpuatomic;

static ParseResult
parseLocation(OpAsmParser &parser, OpAsmParser::UnresolvedOperand &base,
              SmallVectorImpl<OpAsmParser::UnresolvedOperand> &indices) {
  return failure(
      parser.parseOperand(base) ||
      parser.parseOperandList(indices, AsmParser::Delimiter::OptionalSquare));
}

static void printLocation(OpAsmPrinter &printer, Operation *, Value base,
                          OperandRange indices) {
  printer << base;
  if (isa<MemRefType>(base.getType()))
    printer << '[' << indices << ']';
}

template <typename AttrT>
static ParseResult parseKeyword(OpAsmParser &parser, AttrT &attr) {
  attr = dyn_cast_or_null<AttrT>(AttrT::parse(parser, Type()));
  return success(attr != nullptr);
}

/// The attribute's own printer would put a space first.
template <typename AttrT>
static void printKeyword(OpAsmPrinter &printer, Operation *, AttrT attr) {
  printer << stringifyEnum(attr.getValue());
}

#include "gpuatomic/IR/Interfaces.cpp.inc"

#define GET_OP_CLASSES
#include "gpuatomic/IR/Ops.cpp.inc"

//===----------------------------------------------------------------------===//
// Builders
//===----------------------------------------------------------------------===//

Cell Cell::of(AccessOp op) {
  Cell cell(op.getBase(), op.getIndices(), op.getScope(), op.getOrder());
  cell.space = op.getSpace();
  cell.view = op.getView();
  cell.aligned = op.getAligned();
  cell.isVolatile = op.getIsVolatile();
  return cell;
}

Cell Cell::withOrder(Order newOrder) const {
  Cell cell = *this;
  cell.order = newOrder;
  return cell;
}

Cell Cell::withView(View newView) const {
  Cell cell = *this;
  cell.view = newView;
  return cell;
}

template <typename OpT>
static void addCell(OpBuilder &builder, OperationState &state,
                    const Cell &cell) {
  MLIRContext *context = builder.getContext();
  state.addOperands(cell.base);
  state.addOperands(cell.indices);
  auto &properties = state.getOrAddProperties<typename OpT::Properties>();
  properties.scope = ScopeAttr::get(context, cell.scope);
  properties.order = OrderAttr::get(context, cell.order);
  properties.view = ViewAttr::get(context, cell.view);
  properties.is_volatile = cell.isVolatile;
  if (cell.space)
    properties.space = SpaceAttr::get(context, *cell.space);
  if (cell.aligned)
    properties.aligned = builder.getUnitAttr();
}

void ModifyOp::build(OpBuilder &builder, OperationState &state, Kind kind,
                     Value value, const Cell &cell) {
  state.addOperands(value);
  addCell<ModifyOp>(builder, state, cell);
  auto &properties = state.getOrAddProperties<Properties>();
  properties.kind = KindAttr::get(builder.getContext(), kind);
  populateDefaultProperties(state.name, properties);
  state.addTypes(value.getType());
}

void CompareExchangeOp::build(OpBuilder &builder, OperationState &state,
                              Value expected, Value desired, const Cell &cell) {
  state.addOperands({expected, desired});
  addCell<CompareExchangeOp>(builder, state, cell);
  state.addTypes({expected.getType(), builder.getI1Type()});
}

void LoadOp::build(OpBuilder &builder, OperationState &state, Type type,
                   const Cell &cell) {
  addCell<LoadOp>(builder, state, cell);
  state.addTypes(type);
}

void StoreOp::build(OpBuilder &builder, OperationState &state, Value value,
                    const Cell &cell) {
  state.addOperands(value);
  addCell<StoreOp>(builder, state, cell);
}

void UpdateOp::build(OpBuilder &builder, OperationState &state, Type type,
                     const Cell &cell, function_ref<Value(Value)> compute) {
  addCell<UpdateOp>(builder, state, cell);
  state.addTypes(type);
  OpBuilder::InsertionGuard guard(builder);
  Block *body =
      builder.createBlock(state.addRegion(), {}, type, state.location);
  YieldOp::create(builder, state.location, compute(body->getArgument(0)));
}

void YieldOp::build(OpBuilder &, OperationState &) {}

Order CompareExchangeOp::getFailureOrder() {
  if (std::optional<Order> given = getFailure())
    return *given;
  if (getOrder() == Order::SeqCst)
    return Order::SeqCst;
  return acquires(getOrder()) ? Order::Acquire : Order::Relaxed;
}

//===----------------------------------------------------------------------===//
// Effects
//===----------------------------------------------------------------------===//

using Effects = SmallVectorImpl<MemoryEffects::EffectInstance>;

/// Every access reads and writes its base: were a load only a read, a loop that
/// waits on a flag could lose it to CSE. An ordered access also stands between
/// the accesses around it, so it touches all memory.
static void addEffects(AccessOp op, Effects &effects, bool ordered) {
  effects.emplace_back(MemoryEffects::Read::get(), &op.getBaseMutable());
  effects.emplace_back(MemoryEffects::Write::get(), &op.getBaseMutable());
  if (ordered) {
    effects.emplace_back(MemoryEffects::Read::get());
    effects.emplace_back(MemoryEffects::Write::get());
  }
}

static void addEffects(AccessOp op, Effects &effects) {
  addEffects(op, effects, op.getOrder() != Order::Relaxed);
}

void ModifyOp::getEffects(Effects &effects) { addEffects(*this, effects); }
void LoadOp::getEffects(Effects &effects) { addEffects(*this, effects); }
void StoreOp::getEffects(Effects &effects) { addEffects(*this, effects); }
void UpdateOp::getEffects(Effects &effects) { addEffects(*this, effects); }

void CompareExchangeOp::getEffects(Effects &effects) {
  addEffects(*this, effects,
             join(getOrder(), getFailureOrder()) != Order::Relaxed);
}

//===----------------------------------------------------------------------===//
// Folders
//===----------------------------------------------------------------------===//

LogicalResult FenceOp::canonicalize(FenceOp op, PatternRewriter &rewriter) {
  if (op.getOrder() != Order::Relaxed)
    return rewriter.notifyMatchFailure(op, "orders accesses");
  rewriter.eraseOp(op);
  return success();
}

OpFoldResult InSpaceOp::fold(FoldAdaptor) {
  std::optional<Space> declared = getDeclaredSpace(getBase().getType());
  if (!declared || declared == Space::Generic ||
      (declared == Space::Cluster && getSpace() == Space::Workgroup))
    return {};
  return BoolAttr::get(getContext(), declared == getSpace());
}

Operation *GPUAtomicDialect::materializeConstant(OpBuilder &builder,
                                                 Attribute value, Type type,
                                                 Location loc) {
  return arith::ConstantOp::materialize(builder, value, type, loc);
}
