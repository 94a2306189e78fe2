//===- UpstreamWorkarounds.cpp - For upstream's faults --------------------===//

#include "Conversion/GPUAtomicToSPIRV/UpstreamWorkarounds.h"

#include "IR/Collect.h"
#include "Transforms/Combine.h"
#include "Transforms/FloatFormat.h"
#include "Transforms/Ordinary/Ordinary.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace gpuatomic;

using Values = Emitter::Values;
using Predicate = arith::CmpFPredicate;

/// Upstream sets a loop's results only at the end of a round, so one with no
/// rounds would give whatever their variables held.
static Values guardLoop(Emitter &emit, scf::ForOp loop) {
  if (loop.getNumResults() == 0)
    return {};
  Value begin = loop.getLowerBound(), end = loop.getUpperBound();
  Value runs =
      loop.getUnsignedCmp() ? emit.lt(begin, end) : emit.ltSigned(begin, end);
  if (matchPattern(runs, m_One()))
    return {};
  return emit.ifElse(
      runs,
      [&] {
        Operation *copy = emit.builder.cloneWithoutRegions(*loop);
        copy->getRegion(0).takeBody(loop.getRegion());
        return Values(copy->getResults());
      },
      [&] { return Values(loop.getInitArgs()); });
}

//===----------------------------------------------------------------------===//
// Integers
//===----------------------------------------------------------------------===//

static bool isBool(Type type) {
  return getElementTypeOrSelf(type).isInteger(1);
}

/// NVIDIA's driver crashes on a counted loop that swaps two booleans.
static void carryBoolsAsWords(Emitter &emit, scf::ForOp loop) {
  for (auto [first, inside, next, result] :
       llvm::zip(loop.getInitArgsMutable(), loop.getRegionIterArgs(),
                 *loop.getYieldedValuesMutable(), loop.getResults())) {
    Type type = result.getType(), word = withElement(type, emit.getInt(32));
    if (!isBool(type))
      continue;
    for (OpOperand *operand : {&first, &next}) {
      emit.builder.setInsertionPoint(operand->getOwner());
      operand->set(emit.create<arith::ExtUIOp>(word, operand->get()));
    }
    for (Value value : {Value(inside), Value(result)}) {
      emit.builder.setInsertionPointAfterValue(value);
      value.setType(word);
      auto isSet = emit.create<arith::CmpIOp>(arith::CmpIPredicate::ne, value,
                                              emit.constant(word, 0));
      value.replaceAllUsesExcept(isSet, isSet);
    }
  }
}

/// SPIR-V has no arithmetic on booleans.
static Values computeOnBools(Emitter &emit, Operation *op) {
  auto compare = dyn_cast<arith::CmpIOp>(op);
  if (compare && compare.getPredicate() <= arith::CmpIPredicate::ne)
    return {};
  if (op->getNumOperands() == 1 && isBool(op->getOperand(0).getType())) {
    if (isa<math::AbsIOp, math::CtPopOp, arith::BitcastOp>(op))
      return {op->getOperand(0)};
    if (isa<math::CountLeadingZerosOp, math::CountTrailingZerosOp>(op))
      return {emit.bitNot(op->getOperand(0))};
  }
  return computeOnWords(emit, op, isBool);
}

/// Upstream takes the magnitude of the dividend, and loses the sign of the
/// least one.
static Value buildRemainder(Emitter &emit, Value a, Value b) {
  return emit.sub(a, emit.mul(emit.fold<arith::DivSIOp>(a, b), b));
}

/// Both halves of a product, from the halves of its factors. Intel's CPU
/// runtime lacks the instructions.
static Values buildLongProduct(Emitter &emit, Value a, Value b, bool isSigned) {
  int64_t half = getStorageBits(getElementTypeOrSelf(a)) / 2;
  auto low = [&](Value v) { return emit.bitAnd(v, (int64_t(1) << half) - 1); };
  auto high = [&](Value v) { return emit.shr(v, half); };
  auto multiplyAdd = [&](Value x, Value y, Value z) {
    return emit.add(emit.mul(x, y), z);
  };
  Value a0 = low(a), a1 = high(a), b0 = low(b), b1 = high(b);
  Value first = multiplyAdd(a1, b0, high(emit.mul(a0, b0)));
  Value second = multiplyAdd(a0, b1, low(first));
  Value top = multiplyAdd(a1, b1, high(first));
  top = emit.add(top, high(second));
  // Read as unsigned, a negative factor adds the other one to the top half.
  if (isSigned)
    for (auto [factor, other] : {std::pair(a, b), std::pair(b, a)})
      top = emit.sub(top,
                     emit.bitAnd(emit.shrSigned(factor, 2 * half - 1), other));
  return {emit.mul(a, b), top};
}

//===----------------------------------------------------------------------===//
// Floats
//===----------------------------------------------------------------------===//

static Value getNumber(Emitter &emit, Value like, double number) {
  TypedAttr attr = FloatAttr::get(getElementTypeOrSelf(like), number);
  if (auto vector = dyn_cast<VectorType>(like.getType()))
    attr = SplatElementsAttr::get(vector, attr);
  return emit.constant(attr);
}

static Value compare(Emitter &emit, Predicate predicate, Value x, double y) {
  return emit.create<arith::CmpFOp>(predicate, x, getNumber(emit, x, y));
}

static Value isFinite(Emitter &emit, Value x) {
  return compare(emit, Predicate::OLT, emit.create<math::AbsFOp>(x), INFINITY);
}

// Upstream adds or subtracts 1 plainly, which loses a small argument whole. A
// series does not, and leaves a driver no identity such as log(exp(x)) to fold.

static Value isSmall(Emitter &emit, Value x) {
  return compare(emit, Predicate::OLT, emit.create<math::AbsFOp>(x), 0.125);
}

/// The sum of `coefficient(k) * x^k`, to the precision of x's type if its terms
/// fall by `bitsPerTerm`.
static Value buildSeries(Emitter &emit, Value x, unsigned bitsPerTerm,
                         function_ref<double(int)> coefficient) {
  int last = FloatFormat(getElementTypeOrSelf(x)).fractionBits / bitsPerTerm;
  Value sum = getNumber(emit, x, coefficient(last));
  for (int k = last - 1; k >= 0; --k) {
    sum = emit.create<arith::MulFOp>(sum, x);
    sum = emit.create<arith::AddFOp>(sum, getNumber(emit, x, coefficient(k)));
  }
  return sum;
}

/// Near 0 this is twice the inverse hyperbolic tangent of `x / (2 + x)`.
static Value buildLog1p(Emitter &emit, Value x) {
  auto plus = [&](double number) -> Value {
    return emit.create<arith::AddFOp>(x, getNumber(emit, x, number));
  };
  Value ratio = emit.create<arith::DivFOp>(x, plus(2));
  Value series = buildSeries(emit, emit.create<arith::MulFOp>(ratio, ratio), 7,
                             [](int k) { return 2.0 / (2 * k + 1); });
  Value near = emit.create<arith::MulFOp>(ratio, series);
  Value far = emit.create<math::LogOp>(plus(1));
  return emit.select(isSmall(emit, x), near, far);
}

static Value buildExpm1(Emitter &emit, Value x) {
  Value series =
      buildSeries(emit, x, 4, [](int k) { return 1 / std::tgamma(k + 2); });
  Value near = emit.create<arith::MulFOp>(x, series);
  Value exp = emit.create<math::ExpOp>(x);
  Value far = emit.create<arith::SubFOp>(exp, getNumber(emit, x, 1));
  return emit.select(isSmall(emit, x), near, far);
}

/// On a CPU without AVX-512, lavapipe rounds an f64 as if it were an f32, and
/// so takes every number above 2^24 for an integer. Its floor is right.
static Value buildRoundEven(Emitter &emit, Value x) {
  auto getFraction = [&](Value y) -> Value {
    return emit.create<arith::SubFOp>(y, emit.create<math::FloorOp>(y));
  };
  Value magnitude = emit.create<math::AbsFOp>(x);
  Value below = emit.create<math::FloorOp>(magnitude);
  Value above = emit.create<arith::AddFOp>(below, getNumber(emit, x, 1));
  Value half = emit.create<arith::MulFOp>(below, getNumber(emit, x, 0.5));
  Value fraction = getFraction(magnitude);
  Value goesUp =
      emit.select(compare(emit, Predicate::OEQ, fraction, 0.5),
                  compare(emit, Predicate::OGT, getFraction(half), 0),
                  compare(emit, Predicate::OGT, fraction, 0.5));
  return emit.create<math::CopySignOp>(emit.select(goesUp, above, below), x);
}

/// Applies `build` to scalar operands, or to each lane of vectors.
static Value forEachLane(Emitter &emit, Operation *op,
                         function_ref<Value(ValueRange)> build) {
  auto type = dyn_cast<VectorType>(op->getResult(0).getType());
  if (!type)
    return build(op->getOperands());
  Values lanes;
  for (int64_t lane = 0; lane < type.getNumElements(); ++lane) {
    Values operands;
    for (Value operand : op->getOperands())
      operands.push_back(emit.fold<vector::ExtractOp>(operand, lane));
    lanes.push_back(build(operands));
  }
  return emit.create<vector::FromElementsOp>(type, lanes);
}

/// Upstream's reductions drop a NaN, and lack some kinds.
static Values buildReduction(Emitter &emit, vector::ReductionOp op) {
  Value total = op.getAcc();
  for (int64_t i = 0; i < op.getSourceVectorType().getNumElements(); ++i) {
    Value lane = emit.fold<vector::ExtractOp>(op.getVector(), i);
    total = total ? vector::makeArithReduction(emit.builder, emit.loc,
                                               op.getKind(), total, lane)
                  : lane;
  }
  return {total};
}

/// GLSL has only these for f64.
static bool hasShaderFormForF64(Operation *op) {
  return isa<math::AbsFOp, math::CeilOp, math::FloorOp, math::RoundOp,
             math::RoundEvenOp, math::TruncOp, math::SqrtOp, math::RsqrtOp,
             math::FmaOp, math::CopySignOp, math::IsNaNOp, math::IsInfOp,
             math::IsFiniteOp>(op);
}

/// Gives what replaces `op`, or nothing if it can stay.
static Values findWorkaround(Emitter &emit, Operation *op, bool isShader) {
  if (Values results = computeOnBools(emit, op); !results.empty())
    return results;
  auto get = [&](unsigned i) { return op->getOperand(i); };
  auto keepUnless = [&](Value condition, Value special) -> Values {
    return {
        emit.select(condition, special, emit.builder.clone(*op)->getResult(0))};
  };
  return TypeSwitch<Operation *, Values>(op)
      .Case([&](scf::ForOp loop) { return guardLoop(emit, loop); })
      .Case([&](arith::RemSIOp) {
        return Values{buildRemainder(emit, get(0), get(1))};
      })
      .Case<arith::MulUIExtendedOp, arith::MulSIExtendedOp>([&](Operation *) {
        if (isShader)
          return Values();
        return buildLongProduct(emit, get(0), get(1),
                                isa<arith::MulSIExtendedOp>(op));
      })
      // Upstream's lose the order of the zeros.
      .Case<arith::MaximumFOp, arith::MinimumFOp>([&](Operation *) {
        return Values{forEachLane(emit, op, [&](ValueRange lanes) {
          return buildCombine(emit,
                              isa<arith::MaximumFOp>(op) ? Kind::MaximumF
                                                         : Kind::MinimumF,
                              lanes[0], lanes[1]);
        })};
      })
      .Case([&](math::Log1pOp) { return Values{buildLog1p(emit, get(0))}; })
      .Case([&](math::ExpM1Op) { return Values{buildExpm1(emit, get(0))}; })
      .Case([&](math::IsFiniteOp) { return Values{isFinite(emit, get(0))}; })
      .Case([&](math::RoundEvenOp) {
        if (!isShader || !getElementTypeOrSelf(get(0)).isF64())
          return Values();
        return Values{buildRoundEven(emit, get(0))};
      })
      .Case([&](math::CbrtOp) {
        return keepUnless(emit.bitNot(isFinite(emit, get(0))), get(0));
      })
      .Case([&](math::PowFOp) {
        if (!isShader)
          return Values();
        return keepUnless(compare(emit, Predicate::OEQ, get(1), 0),
                          getNumber(emit, get(0), 1));
      })
      .Default(Values());
}

LogicalResult gpuatomic::applyWorkarounds(Operation *root, const Target &target,
                                          SPIRVOptions options) {
  IRRewriter rewriter(root->getContext());
  auto replace = [&](Operation *op, function_ref<Values(Emitter &)> build) {
    rewriter.setInsertionPoint(op);
    Emitter emit(rewriter, op->getLoc());
    if (Values results = build(emit); !results.empty())
      rewriter.replaceOp(op, results);
  };
  // These go first, since they leave ops that need workarounds of their own.
  for (auto op : collect<vector::ReductionOp>(root))
    replace(op, [&](Emitter &emit) { return buildReduction(emit, op); });

  bool isShader = target.api == Api::Vulkan;
  for (auto loop : collect<scf::ForOp>(root))
    if (Emitter emit(rewriter, loop.getLoc()); isShader)
      carryBoolsAsWords(emit, loop);
  for (Operation *op : collect<Operation *>(root)) {
    if (isShader && isa_and_nonnull<math::MathDialect>(op->getDialect()) &&
        getElementTypeOrSelf(op->getOperand(0)).isF64() &&
        !hasShaderFormForF64(op))
      return emitError(op->getLoc()) << "Vulkan has no " << op->getName()
                                     << " for f64; compute it in f32";
    // Placeholders reach OpenCL's own forms of these.
    if (!isShader && options.placeholders &&
        isa<math::CbrtOp, math::ExpM1Op, math::Log1pOp>(op))
      continue;
    replace(op,
            [&](Emitter &emit) { return findWorkaround(emit, op, isShader); });
  }
  return success();
}
