//===- NarrowIntegers.cpp - Integers of widths that devices lack ----------===//

#include "Transforms/Ordinary/Ordinary.h"

#include "IR/Collect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace gpuatomic;

using Values = Emitter::Values;

bool gpuatomic::isOddInteger(Type type) {
  unsigned bits = type.isSignlessInteger() ? type.getIntOrFloatBitWidth() : 0;
  return bits > 1 && bits < 64 && bits != 8 && bits != 16 && bits != 32;
}

static unsigned getWidth(Type type) {
  return getElementTypeOrSelf(type).getIntOrFloatBitWidth();
}

static Type getWordType(Type type) {
  return withElement(
      type, IntegerType::get(type.getContext(), getWidth(type) > 32 ? 64 : 32));
}

/// Both halves of a product, or a sum and its carry.
static Values computeExtended(Emitter &emit, Operation *op) {
  Value a = op->getOperand(0), b = op->getOperand(1);
  Type type = a.getType(), wide = withElement(type, emit.getInt(64));
  bool isSigned = isa<arith::MulSIExtendedOp>(op);
  a = emit.resize(a, wide, isSigned);
  b = emit.resize(b, wide, isSigned);
  int64_t width = getWidth(type);
  if (isa<arith::AddUIExtendedOp>(op)) {
    Value sum = emit.add(a, b);
    return {emit.resize(sum, type), emit.ne(emit.shr(sum, width), 0)};
  }
  Value low = emit.mul(a, b), high = emit.shr(low, width);
  if (width > 32) {
    Value top = isSigned ? emit.create<arith::MulSIExtendedOp>(a, b).getHigh()
                         : emit.create<arith::MulUIExtendedOp>(a, b).getHigh();
    high = emit.bitOr(high, emit.shl(top, 64 - width));
  }
  return {emit.resize(low, type), emit.resize(high, type)};
}

Values gpuatomic::computeOnWords(Emitter &emit, Operation *op,
                                 function_ref<bool(Type)> isNarrow) {
  if (!isa_and_nonnull<arith::ArithDialect>(op->getDialect()) ||
      isa<arith::ConstantOp, arith::SelectOp, arith::ExtSIOp, arith::ExtUIOp,
          arith::TruncIOp, arith::AndIOp, arith::OrIOp, arith::XOrIOp,
          arith::CmpFOp>(op))
    return {};
  Type type = op->getResult(0).getType();
  bool compares = isa<arith::CmpIOp>(op);
  if (!isNarrow(op->getOperand(0).getType()) && (compares || !isNarrow(type)))
    return {};
  if (op->getNumResults() == 2)
    return computeExtended(emit, op);

  // With copies of the sign, the unsigned order stays as it is too.
  bool isSigned =
      !isa<arith::DivUIOp, arith::RemUIOp, arith::CeilDivUIOp, arith::ShRUIOp,
           arith::UIToFPOp, arith::IndexCastUIOp>(op);
  auto widen = [&](Type it) { return isNarrow(it) ? getWordType(it) : it; };
  OperationState state(op->getLoc(), op->getName());
  for (Value operand : op->getOperands())
    state.addOperands(emit.resize(operand, widen(operand.getType()), isSigned));
  state.addTypes(compares ? type : widen(type));
  // The other attributes are promises about the narrow type.
  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    state.addAttribute(compare.getPredicateAttrName(),
                       compare.getPredicateAttr());
  return {emit.resize(emit.builder.create(state)->getResult(0), type)};
}

/// Rewrites a change of width from or to an odd integer, on the types that will
/// carry them. `source` has its carrier's type already.
static Value resizeCarried(Emitter &emit, Value source, Type from, Type to,
                           bool isSigned) {
  if (isSigned && isOddInteger(from)) {
    int64_t above = getWidth(source.getType()) - getWidth(from);
    source = emit.shrSigned(emit.shl(source, above), above);
  }
  if (!isOddInteger(to))
    return emit.resize(source, to, isSigned);
  return emit.bitAnd(emit.resize(source, getWordType(to), isSigned),
                     llvm::maskTrailingOnes<uint64_t>(getWidth(to)));
}

static bool touchesOddInteger(Operation *op) {
  return llvm::any_of(op->getOperandTypes(), isOddInteger) ||
         llvm::any_of(op->getResultTypes(), isOddInteger);
}

void gpuatomic::widenOddIntegers(Operation *root) {
  SmallVector<Operation *> ops = collect<Operation *>(root);
  if (llvm::none_of(ops, touchesOddInteger))
    return;
  IRRewriter rewriter(root->getContext());
  for (Operation *op : ops) {
    rewriter.setInsertionPoint(op);
    Emitter emit(rewriter, op->getLoc());
    if (Values results = computeOnWords(emit, op, isOddInteger);
        !results.empty())
      rewriter.replaceOp(op, results);
  }

  SmallVector<std::tuple<Operation *, Type, Type>> resizes;
  root->walk([&](Operation *op) {
    if (isa<arith::ExtSIOp, arith::ExtUIOp, arith::TruncIOp, arith::IndexCastOp,
            arith::IndexCastUIOp>(op) &&
        touchesOddInteger(op))
      resizes.push_back(
          {op, op->getOperand(0).getType(), op->getResult(0).getType()});
  });
  AttrTypeReplacer replacer;
  replacer.addReplacement([](IntegerType type) -> Type {
    return isOddInteger(type) ? getWordType(type) : type;
  });
  replacer.addReplacement([](IntegerAttr attr) -> Attribute {
    if (!isOddInteger(attr.getType()))
      return attr;
    return IntegerAttr::get(getWordType(attr.getType()),
                            attr.getValue().getZExtValue());
  });
  replacer.recursivelyReplaceElementsIn(root, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
  for (auto [op, from, to] : resizes) {
    rewriter.setInsertionPoint(op);
    Emitter emit(rewriter, op->getLoc());
    rewriter.replaceOp(
        op, resizeCarried(emit, op->getOperand(0), from, to,
                          isa<arith::ExtSIOp, arith::IndexCastOp>(op)));
  }
}
