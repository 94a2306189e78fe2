//===- EmulateNarrowFloats.cpp - 16-bit floats as integers ----------------===//

#include "Transforms/Combine.h"
#include "Transforms/FloatFormat.h"
#include "Transforms/PassDetail.h"
#include "gpuatomic/Transforms/Passes.h"
#include "mlir/IR/TypeUtilities.h"

namespace gpuatomic {
#define GEN_PASS_DEF_EMULATENARROWFLOATSPASS
#include "gpuatomic/Transforms/Passes.h.inc"
} // namespace gpuatomic

using namespace mlir;
using namespace gpuatomic;

static Value bitcast(Emitter &emit, Value value, Type element) {
  return emit.fold<arith::BitcastOp>(withElement(value.getType(), element),
                                     value);
}

static Value getF32(Emitter &emit, Type shape, int64_t bits) {
  Value integer = emit.constant(withElement(shape, emit.getInt(32)), bits);
  return bitcast(emit, integer, emit.builder.getF32Type());
}

// The f32 bits of some numbers that bound f16.
constexpr int64_t infinity = 0x7f800000;
constexpr int64_t f16Rebias = (127 - 15) << 23;
constexpr int64_t f16SmallestNormal = f16Rebias + (1 << 23);
constexpr int64_t f16Overflow = 0x477ff000;
constexpr int64_t f16Unit = (127 - 24) << 23;
constexpr int64_t oneHalf = 126 << 23;

static Value widen(Emitter &emit, Value narrow) {
  Type i32 = withElement(narrow.getType(), emit.getInt(32));
  Type f32 = emit.builder.getF32Type();
  Value bits = emit.resize(bitcast(emit, narrow, emit.getInt(16)), i32);
  if (getElementTypeOrSelf(narrow).isBF16())
    return bitcast(emit, emit.shl(bits, 16), f32);

  Value magnitude = emit.bitAnd(bits, 0x7fff);
  Value shifted = emit.shl(magnitude, 13);
  Value units = emit.create<arith::UIToFPOp>(withElement(i32, f32), magnitude);
  Value subnormal =
      emit.create<arith::MulFOp>(units, getF32(emit, i32, f16Unit));
  Value result = emit.add(shifted, f16Rebias);
  Value special = emit.bitOr(shifted, infinity);
  result = emit.select(emit.lt(magnitude, 0x7c00), result, special);
  subnormal = bitcast(emit, subnormal, emit.getInt(32));
  result = emit.select(emit.lt(magnitude, 0x400), subnormal, result);
  Value sign = emit.shl(emit.bitAnd(bits, 0x8000), 16);
  return bitcast(emit, emit.bitOr(sign, result), f32);
}

/// Drops the low `count` bits, rounding to nearest even.
static Value roundOff(Emitter &emit, Value bits, int64_t count) {
  Value odd = emit.bitAnd(emit.shr(bits, count), 1);
  Value bias = emit.add(odd, (int64_t(1) << (count - 1)) - 1);
  return emit.shr(emit.add(bits, bias), count);
}

static Value narrow(Emitter &emit, Value wide, Type type) {
  Value bits = bitcast(emit, wide, emit.getInt(32));
  Value magnitude = emit.bitAnd(bits, 0x7fffffff);
  Value result;
  if (type.isBF16()) {
    result = roundOff(emit, magnitude, 16);
  } else {
    // Beside one half, an f32's last place is an f16 subnormal's: the add
    // rounds.
    Value shifted = emit.create<arith::AddFOp>(
        bitcast(emit, magnitude, emit.builder.getF32Type()),
        getF32(emit, bits.getType(), oneHalf));
    Value subnormal =
        emit.sub(bitcast(emit, shifted, emit.getInt(32)), oneHalf);
    result = roundOff(emit, emit.sub(magnitude, f16Rebias), 13);
    result =
        emit.select(emit.lt(magnitude, f16SmallestNormal), subnormal, result);
    result = emit.select(emit.lt(magnitude, f16Overflow), result, 0x7c00);
  }
  result = emit.select(emit.le(magnitude, infinity), result,
                       FloatFormat(type).getQuietNaN());
  result = emit.bitOr(result, emit.bitAnd(emit.shr(bits, 16), 0x8000));
  Type i16 = withElement(bits.getType(), emit.getInt(16));
  return bitcast(emit, emit.resize(result, i16), type);
}

/// Narrows an f64 to f32, rounding to odd, so that a second rounding is right.
static Value roundToOdd(Emitter &emit, Value value) {
  Type f32 = withElement(value.getType(), emit.builder.getF32Type());
  Value nearest = emit.create<arith::TruncFOp>(f32, value);
  Value back = emit.create<arith::ExtFOp>(value.getType(), nearest);
  Value exactBits = bitcast(emit, value, emit.getInt(64));
  Value backBits = bitcast(emit, back, emit.getInt(64));
  Value bits = bitcast(emit, nearest, emit.getInt(32));
  Value below = emit.sub(bits, 1);
  Value truncated = emit.select(emit.lt(exactBits, backBits), below, bits);
  Value inexact =
      emit.create<arith::CmpFOp>(arith::CmpFPredicate::ONE, value, back);
  return bitcast(emit, emit.select(inexact, emit.bitOr(truncated, 1), bits),
                 emit.builder.getF32Type());
}

/// Rounds an integer to odd, to at most 24 bits and at least 11. It then
/// converts to f32 exactly, and from there to bf16 as the integer itself would.
static Value roundToOdd(Emitter &emit, Value value, bool isSigned) {
  int64_t width = getElementTypeOrSelf(value).getIntOrFloatBitWidth();
  for (int64_t top = 24; top < width - isSigned; top += 14) {
    int64_t limit = int64_t(1) << top, unit = limit >> 10;
    Value isSmall = isSigned ? emit.lt(emit.add(value, limit), 2 * limit)
                             : emit.lt(value, limit);
    // The add carries into the unit's place if any bit below it is set.
    Value sticky = emit.add(emit.bitAnd(value, unit - 1), unit - 1);
    Value rounded = emit.bitAnd(emit.bitOr(value, sticky), -unit);
    value = emit.select(isSmall, value, rounded);
  }
  return value;
}

/// Tells whether `op` looks at the value of a float, and does not just move it.
static bool computes(Operation *op) {
  if (isa<arith::ConstantOp, arith::BitcastOp, arith::SelectOp>(op))
    return false;
  return isa<arith::ArithDialect, math::MathDialect>(op->getDialect()) ||
         isa<vector::ReductionOp, vector::FMAOp, gpu::SubgroupReduceOp>(op);
}

static void computeInF32(Operation *op, function_ref<bool(Type)> isNarrow) {
  OpBuilder builder(op);
  Emitter emit(builder, op->getLoc());
  for (OpOperand &operand : op->getOpOperands())
    if (isNarrow(operand.get().getType()))
      operand.set(widen(emit, operand.get()));

  Value result = op->getResult(0);
  Type type = result.getType();
  Type wide = isNarrow(type) ? withElement(type, builder.getF32Type()) : type;
  // An integer that f32 rounds is past the range of f16.
  if (isa<arith::SIToFPOp, arith::UIToFPOp>(op) &&
      getElementTypeOrSelf(type).isBF16())
    op->setOperand(
        0, roundToOdd(emit, op->getOperand(0), isa<arith::SIToFPOp>(op)));
  Value computed;
  if (isa<arith::ExtFOp, arith::TruncFOp>(op) &&
      op->getOperand(0).getType() == wide) {
    computed = op->getOperand(0);
  } else if (isa<arith::TruncFOp>(op)) {
    computed = roundToOdd(emit, op->getOperand(0));
  } else if (isa<math::FmaOp>(op)) {
    computed = multiplyAddToOdd(emit, op->getOperand(0), op->getOperand(1),
                                op->getOperand(2));
  } else {
    computed = builder.clone(*op)->getResult(0);
    computed.setType(wide);
  }
  if (wide != type)
    computed = narrow(emit, computed, getElementTypeOrSelf(type));
  result.replaceAllUsesWith(computed);
  op->erase();
}

static bool isHalf(Type type) { return getElementTypeOrSelf(type).isF16(); }

/// Tells whether a shader cannot do `op` on f16, though it has the type. The
/// functions are polynomials for f32, Mesa narrows an f64 wrongly, and NVIDIA's
/// driver drops the rounding of an f32 that is widened again.
static bool lacksHalfForm(Operation *op, const Target &target) {
  if (target.api != Api::Vulkan || op->getNumResults() != 1 ||
      !isHalf(op->getResult(0).getType()))
    return false;
  return isa<math::Atan2Op, math::CbrtOp, math::ErfOp, math::ErfcOp,
             arith::TruncFOp>(op);
}

static void retypeAsIntegers(Operation *root,
                             function_ref<bool(Type)> isNarrow) {
  Type i16 = IntegerType::get(root->getContext(), 16);
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](FloatType type) -> std::optional<Type> {
    return isNarrow(type) ? i16 : type;
  });
  replacer.addReplacement([&](FloatAttr attr) -> std::optional<Attribute> {
    if (!isNarrow(attr.getType()))
      return attr;
    return IntegerAttr::get(i16, attr.getValue().bitcastToAPInt());
  });
  replacer.addReplacement(
      [&](DenseElementsAttr attr) -> std::optional<Attribute> {
        return isNarrow(attr.getElementType()) ? attr.bitcast(i16) : attr;
      });
  replacer.recursivelyReplaceElementsIn(root, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

/// Gives a native atomic its type back, between casts.
static void restoreType(ModifyOp op, Type type) {
  OpBuilder builder(op);
  Type bits = op.getType();
  op.getValueMutable().assign(
      arith::BitcastOp::create(builder, op.getLoc(), type, op.getValue()));
  builder.setInsertionPointAfter(op);
  op.getResult().setType(type);
  auto old =
      arith::BitcastOp::create(builder, op.getLoc(), bits, op.getResult());
  op.getResult().replaceAllUsesExcept(old, old);
}

namespace {
struct EmulateNarrowFloats
    : TargetPass<
          gpuatomic::impl::EmulateNarrowFloatsPassBase<EmulateNarrowFloats>> {
  using TargetPass::TargetPass;

  LogicalResult run(const TargetLookup &targets) override {
    return forEach<gpu::GPUModuleOp>(
        targets, [](gpu::GPUModuleOp module, const Target &target) {
          auto isNarrow = [&](Type type) {
            type = getElementTypeOrSelf(type);
            return type.isBF16() || (type.isF16() && !target.hasF16);
          };
          for (Operation *op : collect<Operation *>(module))
            if (lacksHalfForm(op, target))
              computeInF32(op, isHalf);
            else if ((llvm::any_of(op->getOperandTypes(), isNarrow) ||
                      llvm::any_of(op->getResultTypes(), isNarrow)) &&
                     computes(op))
              computeInF32(op, isNarrow);
          auto atomics = collect<ModifyOp>(module);
          llvm::erase_if(atomics,
                         [](ModifyOp op) { return !op.getType().isBF16(); });
          retypeAsIntegers(module, isNarrow);
          for (ModifyOp op : atomics)
            restoreType(op, BFloat16Type::get(op.getContext()));
          return success();
        });
  }
};
} // namespace
