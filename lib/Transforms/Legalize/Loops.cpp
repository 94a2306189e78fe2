//===- Loops.cpp - Compare-exchange loops and masked words ----------------===//

#include "Transforms/Legalize/Expander.h"

#include "Transforms/Combine.h"

using namespace mlir;
using namespace gpuatomic;

using Values = Expander::Values;

namespace {
/// The place of an 8- or 16-bit cell in its little-endian word.
class Field {
public:
  Field(Emitter &emit, const Cell &cell, Type valueType)
      : emit(emit), type(emit.getInt(getStorageBits(valueType))) {
    Value address = emit.create<AddressOp>(cell.base, cell.indices);
    shift = emit.shl(emit.bitAnd(emit.resize(address, emit.getInt(32)), 3), 3);
    others = emit.bitNot(place(emit.constant(type, -1)));
  }

  /// A word with `bits` in the field, and zeros around it.
  Value place(Value bits) {
    return emit.shl(emit.resize(bits, emit.getInt(32)), shift);
  }
  Value extract(Value word) { return emit.resize(emit.shr(word, shift), type); }
  Value insert(Value word, Value bits) {
    Value rest = emit.bitAnd(word, others);
    return emit.bitOr(rest, place(bits));
  }
  Value getOthersMask() { return others; }

private:
  Emitter &emit;
  Type type;
  Value shift, others;
};
} // namespace

Value Expander::retry(const Cell &word, Type type,
                      function_ref<Value(Value)> compute) {
  // A release must write, even the same value, for an acquire to pair with.
  bool maySkip = request.order == Order::Relaxed && !cell.isVolatile &&
                 request.access != Request::Access::Store;
  return RetryLoop(emit, word, type, maySkip, compute).build(policy, target);
}

Values Expander::loop() {
  Type type = request.type;
  Type integer = emit.getInt(getStorageBits(type, request.indexBits));
  Cell bits = getRelaxed(type == integer ? View::Element : View::Bits);
  Value old = retry(bits, integer, [&](Value current) {
    return emit.toBits(computeNew(emit.fromBits(current, type)),
                       request.indexBits);
  });
  return ifUsed({emit.fromBits(old, type)});
}

/// An add that flushes subnormals is exact for a large operand: a subnormal
/// cell is below a quarter of the operand's last place, and a sum is 0 or at
/// least half of that place.
Values Expander::addOrLoop() {
  Request flushing = request;
  flushing.preserveSubnormals = false;
  flushing.order = Order::Relaxed;
  auto type = dyn_cast<FloatType>(request.type);
  auto modify = dyn_cast<ModifyOp>(*op);
  if (!modify || request.kind != Kind::AddF || !type || type.getWidth() < 32 ||
      !chooseStrategy(flushing, target).isLegal())
    return loop();

  int64_t fraction = type.getFPMantissaWidth() - 1;
  Value exponent =
      emit.shr(emit.shl(emit.toBits(modify.getValue()), 1), fraction + 1);
  auto add = [&] {
    ModifyOp native = buildLike(emit, modify, Kind::AddF, modify.getValue(),
                                cell.withOrder(Order::Relaxed));
    native.setSubnormals(Subnormals::MayFlush);
    return ifUsed({native});
  };
  return emit.ifElse(emit.lt(fraction + 3, exponent), add,
                     [&] { return loop(); });
}

Values Expander::maskedWord() {
  Field field(emit, cell, request.type);
  Values operands;
  if (!getValues().empty())
    operands = {field.place(getValues()[0])};
  // Zeros leave the neighbours alone under or and xor, and ones under and.
  if (request.kind == Kind::AndI)
    operands[0] = emit.bitOr(operands[0], field.getOthersMask());
  Values old = reissue(cell.withView(View::Word), emit.getInt(32), operands);
  return old.empty() ? old : Values{field.extract(old[0])};
}

Values Expander::maskedLoop() {
  if (auto exchange = dyn_cast<CompareExchangeOp>(*op))
    return maskedCompareExchange(exchange);
  Field field(emit, cell, request.type);
  auto read = [&](Value word) {
    return emit.fromBits(field.extract(word), request.type);
  };
  Value old = retry(getRelaxed(View::Word), emit.getInt(32), [&](Value word) {
    return field.insert(word, emit.toBits(computeNew(read(word))));
  });
  return ifUsed({read(old)});
}

/// Goes round again while only the neighbours differ, which keeps it strong.
Values Expander::maskedCompareExchange(CompareExchangeOp exchange) {
  Field field(emit, cell, request.type);
  Cell word = getRelaxed(View::Word);
  Value expected = exchange.getExpected();
  Value first = emit.create<LoadOp>(emit.getInt(32), word);
  Value last = emit.doWhile(first, [&](Values &state) {
    Value before = field.insert(state[0], expected);
    Value after = field.insert(state[0], exchange.getDesired());
    state[0] = emit.create<CompareExchangeOp>(before, after, word).getOld();
    Value missed = emit.ne(state[0], before);
    return emit.bitAnd(missed, emit.eq(field.extract(state[0]), expected));
  })[0];
  Value old = field.extract(last);
  return ifUsed({old, emit.eq(old, expected)});
}
