//===- Scalarize.cpp - Vector ops as ops on scalars -----------------------===//
//
// A GPU's threads are its lanes, so a vector in a kernel is only a group of
// registers. SPIR-V has few shapes of them, and upstream's conversions cover
// few ops on those.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Ordinary/Elements.h"

#include "IR/Collect.h"
#include "Target/Backend.h"
#include "Transforms/Collectives/Collectives.h"
#include "Transforms/Ordinary/Ordinary.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace gpuatomic;

using Values = Emitter::Values;

ArrayRef<int64_t> gpuatomic::getShape(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.getShape() : ArrayRef<int64_t>();
}

SmallVector<Position> gpuatomic::getPositions(ArrayRef<int64_t> shape) {
  SmallVector<int64_t> strides = computeStrides(shape);
  return llvm::map_to_vector(
      llvm::seq(llvm::product_of(shape)),
      [&](int64_t index) { return delinearize(index, strides); });
}

Elements::Elements(Emitter &emit, Value value)
    : shape(getShape(value.getType())) {
  if (!isa<VectorType>(value.getType()))
    values = {value};
  else if (auto packed = value.getDefiningOp<vector::FromElementsOp>())
    values = packed.getElements();
  else
    for (const Position &position : getPositions(shape))
      values.push_back(emit.create<vector::ExtractOp>(value, position));
}

size_t Elements::getIndex(ArrayRef<int64_t> position) const {
  return linearize(position, computeStrides(shape));
}

Value gpuatomic::pack(Emitter &emit, Type type, ValueRange elements) {
  if (!isa<VectorType>(type))
    return elements.front();
  return emit.create<vector::FromElementsOp>(type, elements);
}

Value gpuatomic::generate(Emitter &emit, Type type,
                          function_ref<Value(Position)> get) {
  return pack(emit, type,
              llvm::map_to_vector(getPositions(getShape(type)), get));
}

bool gpuatomic::isNativeVector(VectorType type, const Target &target) {
  int64_t lanes = type.getNumElements();
  return type.getRank() == 1 && lanes >= 2 &&
         lanes <= getBackend(target).maxVectorElements &&
         (lanes == 3 || llvm::isPowerOf2_64(lanes));
}

static bool touchesVector(Operation *op) {
  return llvm::any_of(op->getOperandTypes(), llvm::IsaPred<VectorType>) ||
         llvm::any_of(op->getResultTypes(), llvm::IsaPred<VectorType>);
}

/// How many elements one instruction takes.
static int64_t getStep(Operation *op, VectorType type, const Target &target) {
  Type element = type.getElementType();
  bool inPairs = getBackend(target).hasPairedArithmetic &&
                 (element.isF16() || element.isBF16()) &&
                 type.getNumElements() % 2 == 0 &&
                 isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, math::FmaOp,
                     vector::FMAOp>(op);
  return inPairs ? 2 : 1;
}

/// An operand or a result that is a scalar is the same for all elements.
static Values scalarizeElementwise(Emitter &emit, Operation *op,
                                   const Target &target) {
  auto type = cast<VectorType>(op->getResult(0).getType());
  int64_t step = getStep(op, type, target);
  auto getPartType = [&](Type whole) -> Type {
    Type element = getElementTypeOrSelf(whole);
    return step == 1 ? element : VectorType::get(step, element);
  };
  auto operands = llvm::map_to_vector(
      op->getOperands(), [&](Value it) { return Elements(emit, it); });
  SmallVector<Values> results(op->getNumResults());
  for (int64_t first = 0; first < type.getNumElements(); first += step) {
    Values parts;
    for (auto [whole, elements] : llvm::zip(op->getOperands(), operands))
      parts.push_back(isa<VectorType>(whole.getType())
                          ? pack(emit, getPartType(whole.getType()),
                                 ArrayRef(elements.values).slice(first, step))
                          : whole);
    Operation *copy = isa<vector::FMAOp>(op) ? emit.create<math::FmaOp>(parts)
                                             : emit.builder.clone(*op);
    copy->setOperands(parts);
    for (auto [result, elements] : llvm::zip(copy->getResults(), results)) {
      result.setType(getPartType(result.getType()));
      llvm::append_range(elements, Elements(emit, result).values);
    }
  }
  Values packed;
  for (auto [whole, elements] : llvm::zip(op->getResultTypes(), results))
    packed.push_back(pack(emit, whole, elements));
  return packed;
}

static Replacement scalarize(Emitter &emit, Operation *op,
                             const Target &target) {
  if (auto masked = dyn_cast<vector::MaskOp>(op))
    return scalarizeReduction(emit, &masked.getMaskBlock()->front(),
                              masked.getMask());
  if (Replacement results = scalarizeMove(emit, op))
    return results;
  if (Replacement results = scalarizeReduction(emit, op, nullptr))
    return results;
  if (op->hasTrait<OpTrait::Elementwise>() || isCollective(op))
    return scalarizeElementwise(emit, op, target);
  return scalarizeAccess(emit, op, target);
}

/// Makes loops and branches carry the elements.
static LogicalResult scalarizeControlFlow(Operation *root) {
  TypeConverter converter;
  converter.addConversion([](Type type) { return type; });
  converter.addConversion([](VectorType type, SmallVectorImpl<Type> &parts) {
    parts.assign(type.getNumElements(), type.getElementType());
    return success();
  });
  converter.addSourceMaterialization(
      [](OpBuilder &builder, Type type, ValueRange parts, Location loc) {
        Emitter emit(builder, loc);
        return pack(emit, type, parts);
      });
  converter.addTargetMaterialization(
      [](OpBuilder &builder, TypeRange, ValueRange whole, Location loc) {
        Emitter emit(builder, loc);
        return SmallVector<Value>(Elements(emit, whole.front()).values);
      });
  ConversionTarget target(*root->getContext());
  RewritePatternSet patterns(root->getContext());
  scf::populateSCFStructuralTypeConversionsAndLegality(converter, patterns,
                                                       target);
  return applyPartialConversion(root, target, std::move(patterns));
}

/// Gives the mask of a `vector.mask` to the access inside it.
static void foldMasks(Operation *root) {
  MLIRContext *context = root->getContext();
  RewritePatternSet patterns(context);
  vector::populateVectorMaskLoweringPatternsForSideEffectingOps(patterns);
  vector::MaskOp::getCanonicalizationPatterns(patterns, context);
  (void)applyPatternsGreedily(root, std::move(patterns));
}

LogicalResult gpuatomic::scalarizeVectors(Operation *root,
                                          const Target &target) {
  if (llvm::none_of(collect<Operation *>(root), touchesVector))
    return success();
  foldMasks(root);
  if (failed(scalarizeControlFlow(root)))
    return failure();

  // Definitions come before their uses, which so find the elements at hand.
  SmallVector<Operation *> ops;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (touchesVector(op) && !isa<vector::FromElementsOp>(op))
      ops.push_back(op);
    return isa<vector::MaskOp>(op) ? WalkResult::skip() : WalkResult::advance();
  });
  IRRewriter rewriter(root->getContext());
  for (Operation *op : ops) {
    rewriter.setInsertionPoint(op);
    Emitter emit(rewriter, op->getLoc());
    if (Replacement results = scalarize(emit, op, target))
      rewriter.replaceOp(op, *results);
    else if (isa_and_nonnull<vector::VectorDialect>(op->getDialect()) &&
             !isa<vector::LoadOp, vector::StoreOp>(op))
      return emitError(op->getLoc())
             << "'" << op->getName()
             << "', in this form, cannot be compiled for " << target.name;
  }
  for (auto packed : collect<vector::FromElementsOp>(root))
    if (packed.use_empty())
      packed.erase();
  return success();
}
