//===- Emitter.cpp - Short spellings of arith and scf ---------------------===//

#include "Transforms/Emitter.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace gpuatomic;

using Predicate = arith::CmpIPredicate;

Value Emitter::constant(TypedAttr attr) {
  return create<arith::ConstantOp>(attr);
}

Value Emitter::constant(Type type, int64_t number) {
  Type element = getElementTypeOrSelf(type);
  unsigned bits = element.isIndex() ? 64 : element.getIntOrFloatBitWidth();
  TypedAttr attr = IntegerAttr::get(
      element, APInt(bits, number, /*isSigned=*/true, /*implicitTrunc=*/true));
  if (auto vector = dyn_cast<VectorType>(type))
    attr = SplatElementsAttr::get(vector, attr);
  return constant(attr);
}

template <typename OpT, typename... Args>
Value Emitter::binary(Operand a, Operand b, Args... leading) {
  Type type = (a.value ? a.value : b.value).getType();
  Value left = materialize(a, type);
  return fold<OpT>(leading..., left, materialize(b, type));
}

Value Emitter::add(Operand a, Operand b) { return binary<arith::AddIOp>(a, b); }
Value Emitter::sub(Operand a, Operand b) { return binary<arith::SubIOp>(a, b); }
Value Emitter::mul(Operand a, Operand b) { return binary<arith::MulIOp>(a, b); }
Value Emitter::div(Operand a, Operand b) {
  return binary<arith::DivUIOp>(a, b);
}
Value Emitter::rem(Operand a, Operand b) {
  return binary<arith::RemUIOp>(a, b);
}
Value Emitter::min(Operand a, Operand b) {
  return binary<arith::MinUIOp>(a, b);
}
Value Emitter::max(Operand a, Operand b) {
  return binary<arith::MaxUIOp>(a, b);
}
Value Emitter::bitAnd(Operand a, Operand b) {
  return binary<arith::AndIOp>(a, b);
}
Value Emitter::bitOr(Operand a, Operand b) {
  return binary<arith::OrIOp>(a, b);
}
Value Emitter::bitXor(Operand a, Operand b) {
  return binary<arith::XOrIOp>(a, b);
}
Value Emitter::shl(Operand a, Operand b) { return binary<arith::ShLIOp>(a, b); }
Value Emitter::shr(Operand a, Operand b) {
  return binary<arith::ShRUIOp>(a, b);
}
Value Emitter::shrSigned(Operand a, Operand b) {
  return binary<arith::ShRSIOp>(a, b);
}
Value Emitter::eq(Operand a, Operand b) {
  return binary<arith::CmpIOp>(a, b, Predicate::eq);
}
Value Emitter::ne(Operand a, Operand b) {
  return binary<arith::CmpIOp>(a, b, Predicate::ne);
}
Value Emitter::lt(Operand a, Operand b) {
  return binary<arith::CmpIOp>(a, b, Predicate::ult);
}
Value Emitter::le(Operand a, Operand b) {
  return binary<arith::CmpIOp>(a, b, Predicate::ule);
}
Value Emitter::ltSigned(Operand a, Operand b) {
  return binary<arith::CmpIOp>(a, b, Predicate::slt);
}
Value Emitter::select(Value condition, Operand a, Operand b) {
  return binary<arith::SelectOp>(a, b, condition);
}

Value Emitter::resize(Value value, Type type, bool isSigned) {
  if (value.getType() == type)
    return value;
  Type from = getElementTypeOrSelf(value), to = getElementTypeOrSelf(type);
  if (from.isIndex() || to.isIndex())
    return isSigned ? fold<arith::IndexCastOp>(type, value)
                    : fold<arith::IndexCastUIOp>(type, value);
  if (to.getIntOrFloatBitWidth() < from.getIntOrFloatBitWidth())
    return fold<arith::TruncIOp>(type, value);
  return isSigned ? fold<arith::ExtSIOp>(type, value)
                  : fold<arith::ExtUIOp>(type, value);
}

Value Emitter::toBits(Value value, unsigned indexBits) {
  Type type = value.getType();
  if (type.isIndex())
    return resize(value, getInt(indexBits));
  if (isa<FloatType>(type))
    return fold<arith::BitcastOp>(getInt(type.getIntOrFloatBitWidth()), value);
  if (!isa<ComplexType>(type))
    return value;
  Value real = toBits(fold<complex::ReOp>(value));
  Value imag = toBits(fold<complex::ImOp>(value));
  unsigned half = real.getType().getIntOrFloatBitWidth();
  Value high = shl(resize(imag, getInt(2 * half)), half);
  return bitOr(resize(real, high.getType()), high);
}

Value Emitter::fromBits(Value bits, Type type) {
  if (isa<FloatType>(type))
    return fold<arith::BitcastOp>(type, bits);
  auto complex = dyn_cast<ComplexType>(type);
  if (!complex)
    return resize(bits, type);
  Type part = complex.getElementType();
  unsigned half = part.getIntOrFloatBitWidth();
  Value real = fromBits(resize(bits, getInt(half)), part);
  Value imag = fromBits(resize(shr(bits, half), getInt(half)), part);
  return create<complex::CreateOp>(type, real, imag);
}

Value Emitter::highestBit(Value value) {
  Value zeros = resize(create<math::CountLeadingZerosOp>(value), getInt(32));
  return sub(value.getType().getIntOrFloatBitWidth() - 1, zeros);
}

Value Emitter::countBits(Value value) {
  return resize(create<math::CtPopOp>(value), getInt(32));
}

void Emitter::ifThen(Value condition, function_ref<void()> body) {
  auto op = create<scf::IfOp>(condition, /*withElseRegion=*/false);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(op.thenBlock());
  body();
}

void Emitter::ifThen(Value condition, function_ref<void()> body,
                     function_ref<void()> otherwise) {
  auto op = create<scf::IfOp>(condition, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(op.thenBlock());
  body();
  builder.setInsertionPointToStart(op.elseBlock());
  otherwise();
}

Emitter::Values Emitter::ifElse(Value condition,
                                function_ref<Values()> whenTrue,
                                function_ref<Values()> whenFalse) {
  OperationState state(loc, scf::IfOp::getOperationName());
  auto buildBranch = [&](function_ref<Values()> body) {
    OpBuilder::InsertionGuard guard(builder);
    builder.createBlock(state.addRegion());
    return body();
  };
  Values yielded[] = {buildBranch(whenTrue), buildBranch(whenFalse)};
  state.addOperands(condition);
  llvm::append_range(state.types, ValueRange(yielded[0]).getTypes());
  Operation *op = builder.create(state);
  // A conversion takes new ops in the order of their making, and upstream can
  // convert a terminator to SPIR-V only after the op around it.
  OpBuilder::InsertionGuard guard(builder);
  for (auto [region, values] : llvm::zip_equal(op->getRegions(), yielded)) {
    builder.setInsertionPointToEnd(&region.front());
    create<scf::YieldOp>(values);
  }
  return op->getResults();
}

Emitter::Values Emitter::forEach(Operand begin, Operand end, Operand step,
                                 ValueRange initial,
                                 function_ref<Values(Value, ValueRange)> body) {
  Type type = getIndex();
  for (const Operand &operand : {begin, end, step})
    if (operand.value)
      type = operand.value.getType();
  Value bounds[] = {materialize(begin, type), materialize(end, type),
                    materialize(step, type)};
  // The loop is in its place before its body is built, which may look around.
  auto loop =
      create<scf::ForOp>(bounds[0], bounds[1], bounds[2], initial,
                         [](OpBuilder &, Location, Value, ValueRange) {});
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(loop.getBody());
  create<scf::YieldOp>(body(loop.getInductionVar(), loop.getRegionIterArgs()));
  return loop.getResults();
}

void Emitter::forEach(Operand begin, Operand end, Operand step,
                      function_ref<void(Value)> body) {
  forEach(begin, end, step, {}, [&](Value counter, ValueRange) {
    body(counter);
    return Values();
  });
}

/// `before` says whether to go on. It and `after` may each update the state.
static Emitter::Values buildWhile(Emitter &emit, ValueRange initial,
                                  function_ref<Value(Emitter::Values &)> before,
                                  function_ref<void(Emitter::Values &)> after) {
  auto loop =
      emit.create<scf::WhileOp>(initial.getTypes(), initial, nullptr, nullptr);
  OpBuilder::InsertionGuard guard(emit.builder);
  emit.builder.setInsertionPointToStart(loop.getBeforeBody());
  Emitter::Values state(loop.getBeforeArguments());
  Value again = before(state);
  emit.create<scf::ConditionOp>(again, state);

  emit.builder.setInsertionPointToStart(loop.getAfterBody());
  state = Emitter::Values(loop.getAfterArguments());
  after(state);
  emit.create<scf::YieldOp>(state);
  return loop.getResults();
}

Emitter::Values Emitter::doWhile(ValueRange initial,
                                 function_ref<Value(Values &)> body) {
  return buildWhile(*this, initial, body, [](Values &) {});
}

Emitter::Values Emitter::whileDo(ValueRange initial,
                                 function_ref<Value(ValueRange)> condition,
                                 function_ref<void(Values &)> body) {
  return buildWhile(*this, initial, condition, body);
}
