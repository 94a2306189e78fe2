//===- KernelABI.cpp - How an entry point takes its arguments -------------===//

#include "Conversion/MemRefToPointers/KernelABI.h"

#include "gpuatomic/IR/Types.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Diagnostics.h"

using namespace mlir;
using namespace gpuatomic;

static std::vector<int64_t> markDynamic(ArrayRef<int64_t> numbers) {
  std::vector<int64_t> marked;
  for (int64_t number : numbers)
    marked.push_back(ShapedType::isDynamic(number) ? Parameter::dynamic
                                                   : number);
  return marked;
}

FailureOr<Parameter> gpuatomic::describeParameter(BlockArgument argument) {
  Type type = argument.getType();
  auto refuse = [&](StringRef why) {
    return emitError(argument.getLoc())
           << "argument " << argument.getArgNumber() << " has type " << type
           << ", which no launch can pass: " << why;
  };

  Parameter parameter;
  if (!isBaseType(type)) {
    std::optional<Scalar> scalar = getScalar(type);
    if (!scalar || getByteSize(*scalar) > 8)
      return refuse(
          "a kernel takes ranked memrefs, pointers, and scalars of up "
          "to 64 bits");
    parameter.type = *scalar;
    return parameter;
  }

  std::optional<Space> space = getDeclaredSpace(type);
  if (space != Space::Global && space != Space::Generic)
    return refuse("a buffer from the host is in global memory; declare other "
                  "memory as an attribution");
  auto memref = dyn_cast<MemRefType>(type);
  parameter.kind = memref ? Parameter::Kind::MemRef : Parameter::Kind::Pointer;
  if (!memref)
    return parameter;

  Type element = memref.getElementType();
  std::optional<Scalar> scalar =
      isPointerType(element) ? Scalar::I64 : getScalar(element);
  if (!scalar)
    return refuse("the elements must be integers, floats, complex numbers or "
                  "pointers; vector.load reads vectors from those");
  parameter.type = *scalar;
  parameter.sizes = markDynamic(memref.getShape());
  if (memref.getLayout().isIdentity())
    return parameter;
  if (!memref.isStrided())
    return refuse("the layout must be strided");
  SmallVector<int64_t> strides = memref.getStridesAndOffset().first;
  if (llvm::any_of(strides, [](int64_t stride) {
        return ShapedType::isStatic(stride) && stride < 0;
      }))
    return refuse("a static stride cannot be negative");
  parameter.strides = markDynamic(strides);
  return parameter;
}

SmallVector<EntryArgument>
gpuatomic::getEntryArguments(const Parameter &parameter, unsigned position) {
  if (parameter.kind == Parameter::Kind::Local)
    return {
        {false, 8, Expr::get(Expr::Op::Value, {position}), /*isLocal=*/true}};
  if (parameter.kind == Parameter::Kind::Scalar)
    return {{false, getByteSize(parameter.type),
             Expr::get(Expr::Op::Value, {position})}};

  SmallVector<EntryArgument> arguments = {
      {true, 8, Expr::get(Expr::Op::Address, {position})}};
  auto addDynamic = [&](Expr::Op fact, ArrayRef<int64_t> numbers) {
    for (auto [dimension, number] : llvm::enumerate(numbers))
      if (number == Parameter::dynamic)
        arguments.push_back({false, 8, Expr::get(fact, {position, dimension})});
  };
  addDynamic(Expr::Op::Size, parameter.sizes);
  addDynamic(Expr::Op::Stride, parameter.strides);
  return arguments;
}
