//===- Emitter.h - Short spellings of arith and scf -------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_EMITTER_H
#define GPUATOMIC_LIB_TRANSFORMS_EMITTER_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"

namespace gpuatomic {

/// `type`, or a vector of its shape, with another element.
inline mlir::Type withElement(mlir::Type type, mlir::Type element) {
  auto vector = llvm::dyn_cast<mlir::VectorType>(type);
  return vector ? vector.clone(element) : element;
}

/// Builds at one location, so that generated code reads like the formula it
/// computes. Integers are unsigned unless a name says otherwise.
class Emitter {
public:
  using Value = mlir::Value;
  using Type = mlir::Type;
  using Values = llvm::SmallVector<Value, 4>;

  /// A value, or a number that takes the type of the other operand.
  struct Operand {
    template <typename T,
              std::enable_if_t<std::is_convertible_v<T, Value>, int> = 0>
    Operand(T &&value)
        : value(value) {} // NOLINT(bugprone-forwarding-reference-overload)
    Operand(int64_t number) : number(number) {}
    Value value;
    int64_t number = 0;
  };

  Emitter(mlir::OpBuilder &builder, mlir::Location loc)
      : builder(builder), loc(loc) {}

  template <typename OpT, typename... Args>
  OpT create(Args &&...args) {
    return OpT::create(builder, loc, std::forward<Args>(args)...);
  }
  template <typename OpT, typename... Args>
  Value fold(Args &&...args) {
    return builder.createOrFold<OpT>(loc, std::forward<Args>(args)...);
  }

  Type getInt(unsigned bits) { return builder.getIntegerType(bits); }
  Type getIndex() { return builder.getIndexType(); }

  /// An integer, or a vector of it, cut to the type's width.
  Value constant(Type type, int64_t number);
  Value constant(mlir::TypedAttr attr);
  Value index(int64_t number) { return constant(getIndex(), number); }
  Value boolean(bool truth) { return constant(getInt(1), truth); }

  Value add(Operand a, Operand b);
  Value sub(Operand a, Operand b);
  Value mul(Operand a, Operand b);
  Value div(Operand a, Operand b);
  Value rem(Operand a, Operand b);
  Value min(Operand a, Operand b);
  Value max(Operand a, Operand b);
  Value bitAnd(Operand a, Operand b);
  Value bitOr(Operand a, Operand b);
  Value bitXor(Operand a, Operand b);
  Value bitNot(Value a) { return bitXor(a, -1); }
  Value shl(Operand a, Operand b);
  Value shr(Operand a, Operand b);
  Value shrSigned(Operand a, Operand b);

  Value eq(Operand a, Operand b);
  Value ne(Operand a, Operand b);
  Value lt(Operand a, Operand b);
  Value le(Operand a, Operand b);
  Value ltSigned(Operand a, Operand b);
  Value select(Value condition, Operand a, Operand b);

  /// Converts between integers and index, extending with zeros or the sign.
  Value resize(Value value, Type type, bool isSigned = false);
  /// The integer with the bits of an integer, index, float or complex value.
  Value toBits(Value value, unsigned indexBits = 64);
  Value fromBits(Value bits, Type type);
  /// The position of the highest bit that is set, or -1, as an i32.
  Value highestBit(Value value);
  /// How many bits are set, as an i32.
  Value countBits(Value value);

  void ifThen(Value condition, llvm::function_ref<void()> body);
  /// The branches are in their function already while they are built.
  void ifThen(Value condition, llvm::function_ref<void()> body,
              llvm::function_ref<void()> otherwise);
  /// Both branches give values of the same types.
  Values ifElse(Value condition, llvm::function_ref<Values()> whenTrue,
                llvm::function_ref<Values()> whenFalse);
  void forEach(Operand begin, Operand end, Operand step,
               llvm::function_ref<void(Value)> body);
  Values forEach(Operand begin, Operand end, Operand step,
                 mlir::ValueRange initial,
                 llvm::function_ref<Values(Value, mlir::ValueRange)> body);
  /// Runs `body` at least once. It updates the state, and says whether to go
  /// on.
  Values doWhile(mlir::ValueRange initial,
                 llvm::function_ref<Value(Values &)> body);
  Values whileDo(mlir::ValueRange initial,
                 llvm::function_ref<Value(mlir::ValueRange)> condition,
                 llvm::function_ref<void(Values &)> body);

  mlir::OpBuilder &builder;
  mlir::Location loc;

private:
  template <typename OpT, typename... Args>
  Value binary(Operand a, Operand b, Args... leading);
  Value materialize(Operand operand, Type type) {
    return operand.value ? operand.value : constant(type, operand.number);
  }
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_EMITTER_H
