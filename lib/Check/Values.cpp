//===- Values.cpp - The numbers that a case is tried with -----------------===//

#include "Check/Values.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace gpuatomic::check {

static uint64_t getAllOnes(Scalar type) {
  return maskTrailingOnes<uint64_t>(getBitWidth(type));
}

static uint64_t getTopBit(Scalar type) {
  return uint64_t(1) << (getBitWidth(type) - 1);
}

static uint64_t getFractionMask(Scalar type) {
  return maskTrailingOnes<uint64_t>(
      APFloat::semanticsPrecision(getSemantics(type)) - 1);
}

static uint64_t fromDouble(Scalar type, double number) {
  APFloat value(number);
  bool losesInfo = false;
  value.convert(getSemantics(type), RoundingMode::NearestTiesToEven,
                &losesInfo);
  return toBits(value);
}

uint64_t getRandomBits(Scalar type, Random &random) {
  return random() & getAllOnes(type);
}

static uint64_t makeComplex(double real, double imaginary) {
  return Make_64(fromDouble(Scalar::F32, imaginary),
                 fromDouble(Scalar::F32, real));
}

/// Complex numbers whose products are exact. Nothing fixes how an inexact one
/// rounds, or what it makes of infinities. The last four keep the size.
static SmallVector<uint64_t, 14> getComplexFactors() {
  return {makeComplex(1, 1),   makeComplex(2, -1), makeComplex(-3, 2),
          makeComplex(0.5, 4), makeComplex(1, 0),  makeComplex(0, 1),
          makeComplex(-1, 0),  makeComplex(0, -1)};
}

SmallVector<uint64_t, 14> getEdgeValues(Kind kind, Scalar type) {
  if (type == Scalar::ComplexF32 && kind == Kind::MulF)
    return getComplexFactors();
  if (type == Scalar::ComplexF32) {
    SmallVector<uint64_t, 14> parts = getEdgeValues(kind, Scalar::F32), values;
    for (auto [real, imaginary] : zip_equal(parts, reverse(parts)))
      values.push_back(Make_64(imaginary, real));
    return values;
  }

  uint64_t top = getTopBit(type), ones = getAllOnes(type);
  if (isInteger(type)) {
    uint64_t lowHalf = ones >> (getBitWidth(type) / 2);
    return {0,    1,        2,       top - 1,     top,     top + 1,
            ones, ones - 1, lowHalf, lowHalf + 1, ones / 3};
  }

  const fltSemantics &semantics = getSemantics(type);
  uint64_t fraction = getFractionMask(type);
  uint64_t infinity = toBits(APFloat::getInf(semantics));
  uint64_t quietNaN = toBits(APFloat::getQNaN(semantics));
  uint64_t one = fromDouble(type, 1);
  SmallVector<uint64_t, 14> values = {
      0, top, one + 1, top | one, fromDouble(type, 0.5), infinity,
      top | infinity,
      // The largest number, and the smallest normal one.
      infinity - 1, fraction + 1,
      // The two ends of the subnormals.
      1, top | fraction,
      // NaNs with a payload lie at both ends of the order of the bits.
      quietNaN | 1, ones};
  // Devices differ on what these kinds make of a signalling NaN.
  if (kind != Kind::MinNumF && kind != Kind::MaxNumF)
    values.push_back(infinity | 1);
  return values;
}

namespace {

/// Fills in one cell. Each `choose` returns the initial value.
class Chooser {
public:
  Chooser(const Case &c, const Reference &reference,
          MutableArrayRef<Access> accesses, Random &random)
      : c(c), reference(reference), type(reference.type), accesses(accesses),
        random(random) {}

  uint64_t choose();

private:
  uint64_t chooseExchanges();
  uint64_t chooseComplex();
  uint64_t chooseIntegers();
  uint64_t chooseFloats();
  uint64_t chooseExactSum();
  uint64_t chooseExactProduct();
  uint64_t chooseExtremes();

  void fill(function_ref<uint64_t()> getOperand) {
    for (Access &access : accesses)
      access.operand = getOperand();
  }
  /// For ops that do not commute. Only their results can show their order, so
  /// without results all are the same op.
  void fillOrdered(function_ref<uint64_t()> getOperand) {
    uint64_t shared = getOperand();
    fill([&] { return c.usesResult ? getOperand() : shared; });
  }

  uint64_t anyBits() { return getRandomBits(type, random); }
  uint64_t anySign() { return random() & getTopBit(type); }
  uint64_t oneBit() { return uint64_t(1) << random() % getBitWidth(type); }

  const Case &c;
  const Reference &reference;
  Scalar type;
  MutableArrayRef<Access> accesses;
  Random &random;
};

} // namespace

uint64_t Chooser::choose() {
  if (reference.kind == Kind::CompareExchange)
    return chooseExchanges();
  if (is_contained({Kind::Assign, Kind::Load, Kind::Store}, reference.kind)) {
    fill([&] { return anyBits(); });
    return anyBits();
  }
  if (type == Scalar::ComplexF32)
    return chooseComplex();
  return isInteger(type) ? chooseIntegers() : chooseFloats();
}

uint64_t Chooser::chooseExchanges() {
  // With so few values, a third of the exchanges succeed.
  std::array<uint64_t, 3> values = {anyBits(), anyBits(), anyBits()};
  auto pick = [&] { return values[random() % values.size()]; };
  fillOrdered(pick);
  for (Access &access : accesses)
    access.expected = pick();
  return pick();
}

uint64_t Chooser::chooseComplex() {
  if (reference.kind == Kind::MulF) {
    SmallVector<uint64_t, 14> factors = getComplexFactors();
    ArrayRef<uint64_t> units = ArrayRef(factors).take_back(4);
    size_t next = 0;
    fill([&] {
      return next < factors.size() ? factors[next++] : units[random() % 4];
    });
    llvm::shuffle(accesses.begin(), accesses.end(), random);
    return makeComplex(3, 4);
  }
  Reference part{reference.kind, Scalar::F32, reference.mayFlush};
  SmallVector<Access> imaginary(accesses.size());
  uint32_t low = chooseOperands(c, part, accesses, random);
  uint32_t high = chooseOperands(c, part, imaginary, random);
  for (auto [access, other] : zip_equal(accesses, imaginary))
    access.operand = Make_64(other.operand, access.operand);
  return Make_64(high, low);
}

uint64_t Chooser::chooseIntegers() {
  uint64_t ones = getAllOnes(type);
  switch (reference.kind) {
  case Kind::MulI:
    // Even factors would soon leave 0.
    fill([&] { return anyBits() | 1; });
    return anyBits() | 1;
  case Kind::AndI:
    fill([&] { return ones ^ oneBit(); });
    return ones ^ oneBit();
  case Kind::OrI:
    fill([&] { return oneBit(); });
    return oneBit();
  case Kind::IncWrap:
  case Kind::DecWrap: {
    uint64_t bound = random() % 2 ? anyBits() : 1 + random() % 100;
    fill([&] { return bound; });
    return (random() % 2 ? bound - random() % 4 : random() % 4) & ones;
  }
  case Kind::SubUCond:
  case Kind::SubUSat: {
    // About half of the cells run dry.
    uint64_t limit = std::max<uint64_t>(ones / (accesses.size() + 1), 2);
    fillOrdered([&] { return 1 + random() % limit; });
    return anyBits();
  }
  case Kind::NandI:
  case Kind::Update:
    fillOrdered([&] { return anyBits(); });
    return anyBits();
  default:
    fill([&] { return anyBits(); });
    return anyBits();
  }
}

uint64_t Chooser::chooseFloats() {
  switch (reference.kind) {
  case Kind::MulF:
    return chooseExactProduct();
  case Kind::AddF:
  case Kind::SubF:
    if (c.operation.flavor == Operation::Flavor::Reassoc || random() % 2)
      return chooseExactSum();
    // A sum that rounds shows operands that were combined without permission.
    [[fallthrough]];
  case Kind::Update: {
    // No sum of numbers between 1 and 2 in size is subnormal.
    uint64_t one = fromDouble(type, 1), fraction = getFractionMask(type);
    auto pick = [&] { return one | (random() & (getTopBit(type) | fraction)); };
    fillOrdered(pick);
    return pick();
  }
  default:
    return chooseExtremes();
  }
}

uint64_t Chooser::chooseExactSum() {
  // Whole numbers of a unit add exactly, however they are grouped, while their
  // sizes together fit in the fraction.
  bool isSubnormal = !reference.mayFlush && random() % 2;
  uint64_t budget = getFractionMask(type);
  uint64_t most = std::clamp<uint64_t>(budget / (accesses.size() + 1), 1, 100);
  auto pick = [&] {
    uint64_t units = std::min(1 + random() % most, budget);
    budget -= units;
    return anySign() |
           (isSubnormal ? units : fromDouble(type, static_cast<double>(units)));
  };
  uint64_t initial = pick();
  fill(pick);
  llvm::shuffle(accesses.begin(), accesses.end(), random);
  return initial;
}

uint64_t Chooser::chooseExactProduct() {
  // These few factors round in no grouping, even in bf16, and keep every
  // partial product among the normal numbers of f16.
  SmallVector<double> factors = {0.5, 2, 3, 0.25, 2, 5, 0.5, 4, 3};
  fill([&] {
    return anySign() |
           fromDouble(type, factors.empty() ? 1 : factors.pop_back_val());
  });
  llvm::shuffle(accesses.begin(), accesses.end(), random);
  return anySign() | fromDouble(type, 1.5);
}

uint64_t Chooser::chooseExtremes() {
  SmallVector<uint64_t, 14> edges = getEdgeValues(reference.kind, type);
  uint64_t infinity = toBits(APFloat::getInf(getSemantics(type)));
  bool mixesEdges = random() % 3 == 0;
  auto pick = [&] {
    if (mixesEdges && random() % 4 != 0)
      return edges[random() % edges.size()];
    uint64_t size = random() % infinity;
    return anySign() | size;
  };
  fill(pick);
  return pick();
}

uint64_t chooseOperands(const Case &c, const Reference &reference,
                        MutableArrayRef<Access> accesses, Random &random) {
  return Chooser(c, reference, accesses, random).choose();
}

} // namespace gpuatomic::check
