//===- Expansions.cpp - The expansions that need no loop ------------------===//

#include "Transforms/Legalize/Expander.h"

#include "Analysis/Combining.h"
#include "Target/Backend.h"
#include "Transforms/Combine.h"
#include "Transforms/FloatFormat.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Ptr/IR/PtrOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace gpuatomic;

using Values = Expander::Values;

Expander::Expander(OpBuilder &builder, AccessOp op, const Request &request,
                   const Target &target, RetryPolicy policy)
    : emit(builder, op.getLoc()), op(op), cell(Cell::of(op)), request(request),
      target(target), policy(policy) {
  // A compare-exchange is as strong on success as on failure.
  cell.order = request.order;
  // What was traced from the base is kept, for a conversion may hide its
  // source.
  if (getDeclaredSpace(cell.base.getType()) == Space::Generic &&
      (request.spaces == Space::Private ||
       !request.spaces.contains(Space::Private)))
    cell.space = request.spaces.summarize();
}

Values Expander::expand(Expansion expansion) {
  switch (expansion) {
  case Expansion::None:
    return reissue(cell);
  case Expansion::Plain:
    return expandPlain();
  case Expansion::TestSpace:
    return testSpace(getSpacesToTest());
  case Expansion::TestAlignment:
    return testAlignment();
  case Expansion::SplitVector:
    return splitVector();
  case Expansion::SplitComplex:
    return splitComplex();
  case Expansion::AsInteger:
    return asInteger();
  case Expansion::AsByte:
    return asByte();
  case Expansion::Negate:
    return negate();
  case Expansion::Fences:
    return fenced([&] { return reissue(cell.withOrder(Order::Relaxed)); });
  case Expansion::IntegerMinMax:
    return fenced([&] { return integerMinMax(); });
  case Expansion::MaskedWord:
    return maskedWord();
  case Expansion::Loop:
    return fenced([&] { return addOrLoop(); });
  case Expansion::MaskedLoop:
    return fenced([&] { return maskedLoop(); });
  case Expansion::StoreByExchange:
    emit.create<ModifyOp>(Kind::Assign, getValues()[0], cell);
    return {};
  }
  llvm_unreachable("unknown expansion");
}

//===----------------------------------------------------------------------===//
// Shared steps
//===----------------------------------------------------------------------===//

ValueRange Expander::getValues() {
  return op->getOperands().take_front(op.getBaseMutable().getOperandNumber());
}

Cell Expander::getRelaxed(View view) {
  Cell relaxed = cell.withOrder(Order::Relaxed);
  if (cell.view == View::Element || view == View::Word)
    relaxed.view = view;
  return relaxed;
}

Values Expander::reissue(const Cell &at, Type type, ValueRange values) {
  Operation *copy =
      TypeSwitch<Operation *, Operation *>(op)
          .Case([&](ModifyOp modify) {
            return buildLike(emit, modify, modify.getKind(), values[0], at);
          })
          .Case([&](CompareExchangeOp exchange) {
            auto copy =
                emit.create<CompareExchangeOp>(values[0], values[1], at);
            if (at.order != Order::Relaxed)
              copy.setFailure(exchange.getFailureOrder());
            return copy;
          })
          .Case([&](LoadOp) { return emit.create<LoadOp>(type, at); })
          .Case([&](StoreOp) { return emit.create<StoreOp>(values[0], at); })
          .Case([&](UpdateOp) {
            return emit.create<UpdateOp>(
                type, at, [&](Value current) { return computeNew(current); });
          });
  return ifUsed(copy->getResults());
}

Value Expander::computeNew(Value current) {
  if (auto store = dyn_cast<StoreOp>(*op))
    return store.getValue();
  if (auto modify = dyn_cast<ModifyOp>(*op)) {
    Type part = request.type;
    if (auto complex = dyn_cast<ComplexType>(part))
      part = complex.getElementType();
    if (request.kind == Kind::AddF && request.preserveSubnormals &&
        !keepsSubnormals(part, target))
      return buildSubnormalSafeAdd(emit, current, modify.getValue());
    return buildCombine(emit, request.kind, current, modify.getValue());
  }
  Block *body = cast<UpdateOp>(*op).getBody();
  IRMapping mapping;
  mapping.map(body->getArgument(0), current);
  for (Operation &inner : body->without_terminator())
    emit.builder.clone(inner, mapping);
  return mapping.lookupOrDefault(body->getTerminator()->getOperand(0));
}

Values Expander::fenced(function_ref<Values()> body) {
  Order order = request.order;
  bool isSeqCst = order == Order::SeqCst;
  if (releases(order))
    emit.create<FenceOp>(cell.scope, isSeqCst ? order : Order::Release);
  Values results = body();
  bool trails = isSeqCst && getMemoryModel(target).needsTrailingSeqCstFence;
  bool reads = request.access != Request::Access::Store;
  if (trails || (acquires(order) && reads))
    emit.create<FenceOp>(cell.scope, trails ? order : Order::Acquire);
  return results;
}

//===----------------------------------------------------------------------===//
// Expansions
//===----------------------------------------------------------------------===//

static Value loadPlainly(Emitter &emit, const Cell &cell, Type type) {
  Type baseType = cell.base.getType();
  if (isa<MemRefType>(baseType))
    return emit.create<memref::LoadOp>(cell.base, cell.indices);
  // No dialect's pointer load takes a complex number or an index.
  Type stored = isa<ComplexType, IndexType>(type)
                    ? emit.getInt(getStorageBits(type))
                    : type;
  Value value = isa<ptr::PtrType>(baseType)
                    ? emit.create<ptr::LoadOp>(stored, cell.base).getResult()
                    : emit.create<LLVM::LoadOp>(stored, cell.base).getResult();
  return stored == type ? value : emit.fromBits(value, type);
}

static void storePlainly(Emitter &emit, const Cell &cell, Value value) {
  Type baseType = cell.base.getType();
  if (isa<MemRefType>(baseType)) {
    emit.create<memref::StoreOp>(value, cell.base, cell.indices);
    return;
  }
  if (isa<ComplexType, IndexType>(value.getType()))
    value = emit.toBits(value);
  if (isa<ptr::PtrType>(baseType))
    emit.create<ptr::StoreOp>(value, cell.base);
  else
    emit.create<LLVM::StoreOp>(value, cell.base);
}

/// The cell `count` elements further along the last dimension.
static Cell advance(Emitter &emit, Cell cell, Type element, int64_t count) {
  if (count == 0)
    return cell;
  Type baseType = cell.base.getType();
  int64_t bytes = count * getStorageBits(element) / 8;
  if (isa<MemRefType>(baseType))
    cell.indices.back() = emit.add(cell.indices.back(), count);
  else if (isa<ptr::PtrType>(baseType))
    cell.base = emit.create<ptr::PtrAddOp>(cell.base, emit.index(bytes));
  else
    cell.base =
        emit.create<LLVM::GEPOp>(baseType, emit.getInt(8), cell.base,
                                 ArrayRef<LLVM::GEPArg>(int32_t(bytes)));
  return cell;
}

Values Expander::expandPlain() {
  if (isa<VectorType>(request.type))
    return splitVector();
  bool isPointer = !isa<MemRefType>(cell.base.getType());
  bool isSum = request.kind == Kind::AddF || request.kind == Kind::SubF;
  if (isPointer && getScalar(request.type) == Scalar::ComplexF64 && isSum &&
      !request.resultUsed)
    return splitComplex();
  if (request.kind == Kind::SubF && request.preserveSubnormals)
    return negate();

  if (auto store = dyn_cast<StoreOp>(*op)) {
    storePlainly(emit, cell, store.getValue());
    return {};
  }
  Value old = loadPlainly(emit, cell, request.type);
  if (auto exchange = dyn_cast<CompareExchangeOp>(*op)) {
    Value expected = exchange.getExpected();
    Value equal;
    if (isa<LLVM::LLVMPointerType>(request.type))
      equal = emit.create<LLVM::ICmpOp>(LLVM::ICmpPredicate::eq, old, expected);
    else if (isPointerType(request.type))
      equal = emit.eq(emit.create<AddressOp>(old, ValueRange()),
                      emit.create<AddressOp>(expected, ValueRange()));
    else
      equal = emit.eq(emit.toBits(old, request.indexBits),
                      emit.toBits(expected, request.indexBits));
    emit.ifThen(equal,
                [&] { storePlainly(emit, cell, exchange.getDesired()); });
    return ifUsed({old, equal});
  }
  if (!isa<LoadOp>(*op))
    storePlainly(emit, cell, computeNew(old));
  return ifUsed({old});
}

/// The last one is not tested, so it must cover all that the others leave.
SmallVector<Space> Expander::getSpacesToTest() const {
  // Another workgroup's memory passes no test.
  static constexpr Space withClusters[] = {Space::Global, Space::Private,
                                           Space::Cluster};
  // On a device with one flat memory every test may succeed, and the answer
  // must then be an atomic.
  static constexpr Space without[] = {Space::Workgroup, Space::Global,
                                      Space::Private};
  ArrayRef<Space> all =
      getMemoryModel(target).reachesOtherWorkgroups ? withClusters : without;
  return llvm::filter_to_vector(all, [&](Space space) {
    return request.spaces.contains(space == Space::Cluster ? Space::Workgroup
                                                           : space);
  });
}

Values Expander::testSpace(ArrayRef<Space> spaces) {
  auto inFirst = [&] {
    Cell named = cell;
    named.space = spaces.front();
    return reissue(named);
  };
  if (spaces.size() == 1)
    return inFirst();
  return emit.ifElse(emit.create<InSpaceOp>(spaces.front(), cell.base), inFirst,
                     [&] { return testSpace(spaces.drop_front()); });
}

Values Expander::testAlignment() {
  auto memref = dyn_cast<MemRefType>(cell.base.getType());
  if (memref && !memref.isLastDimUnitStride())
    return splitVector();
  Value address = emit.create<AddressOp>(cell.base, cell.indices);
  int64_t bytes = getStorageBits(request.type) / 8;
  Cell aligned = cell;
  aligned.aligned = true;
  return emit.ifElse(
      emit.eq(emit.bitAnd(address, bytes - 1), 0),
      [&] { return reissue(aligned); }, [&] { return splitVector(); });
}

Values Expander::splitVector() {
  auto vector = cast<VectorType>(request.type);
  Type element = vector.getElementType();
  int64_t lanes = vector.getNumElements();

  // An aligned vector falls into aligned pieces. Any other goes by element,
  // unless narrower vectors exist and the address may turn out to suit them.
  Request scalar = request;
  scalar.type = element;
  int64_t width = getWidestAdd(scalar, target);
  if (width >= lanes || lanes % width != 0 || request.spaces == Space::Private)
    width = 1;

  Values olds;
  for (int64_t first = 0; first < lanes; first += width) {
    Values values, parts;
    if (!getValues().empty()) {
      for (int64_t lane = first; lane < first + width; ++lane)
        parts.push_back(emit.fold<vector::ExtractOp>(getValues()[0], lane));
      values = {width == 1 ? parts[0]
                           : emit.create<vector::FromElementsOp>(
                                 VectorType::get(width, element), parts)};
    }
    Cell piece = advance(emit, cell, element, first);
    piece.aligned &= width > 1 && llvm::isPowerOf2_64(lanes);
    for (Value old : reissue(piece, element, values))
      for (int64_t lane = 0; lane < width; ++lane)
        olds.push_back(width == 1 ? old
                                  : emit.fold<vector::ExtractOp>(old, lane));
  }
  if (olds.empty())
    return {};
  return {emit.create<vector::FromElementsOp>(vector, olds)};
}

Values Expander::splitComplex() {
  Value real = emit.fold<complex::ReOp>(getValues()[0]);
  Value imag = emit.fold<complex::ImOp>(getValues()[0]);
  Type part = real.getType();
  if (isa<MemRefType>(cell.base.getType())) {
    reissue(cell.withView(View::Real), part, real);
    return reissue(cell.withView(View::Imag), part, imag);
  }
  reissue(cell, part, real);
  return reissue(advance(emit, cell, part, 1), part, imag);
}

Values Expander::asInteger() {
  Values values = llvm::map_to_vector<4>(getValues(), [&](Value value) {
    return emit.toBits(value, request.indexBits);
  });
  Cell bits = getRelaxed(View::Bits).withOrder(request.order);
  Type integer = emit.getInt(getStorageBits(request.type, request.indexBits));
  Values results = reissue(bits, integer, values);
  if (!results.empty())
    results[0] = emit.fromBits(results[0], request.type);
  return results;
}

Values Expander::asByte() {
  Type byte = emit.getInt(8);
  Cell bits = getRelaxed(View::Bits).withOrder(request.order);
  Values values = llvm::map_to_vector<4>(
      getValues(), [&](Value value) { return emit.resize(value, byte); });
  std::optional<Kind> kind = getKindOnByte(request.kind);
  Values results;
  if (!kind || isa<UpdateOp>(*op))
    results = ifUsed({emit.create<UpdateOp>(byte, bits, [&](Value current) {
      return emit.resize(computeNew(emit.resize(current, request.type)), byte);
    })});
  else if (auto modify = dyn_cast<ModifyOp>(*op))
    results = ifUsed({buildLike(emit, modify, *kind, values[0], bits)});
  else
    results = reissue(bits, byte, values);
  if (!results.empty())
    results[0] = emit.resize(results[0], request.type);
  return results;
}

Values Expander::negate() {
  auto modify = cast<ModifyOp>(*op);
  Kind add = request.kind == Kind::SubI ? Kind::AddI : Kind::AddF;
  Value negated = buildNegation(emit, modify.getValue());
  return ifUsed({buildLike(emit, modify, add, negated, cell)});
}

/// Floats with a clear sign bit are ordered as signed integers, and the others
/// in reverse as unsigned ones. A NaN in the cell either loses, which is right
/// for a kind that ignores NaN, or wins and changes nothing, which the old
/// value shows. Only then is a loop needed.
Values Expander::integerMinMax() {
  FloatFormat format(request.type);
  bool isMax = request.kind == Kind::MaximumF || request.kind == Kind::MaxNumF;
  Cell bitsCell = getRelaxed(View::Bits);
  Value bits = emit.toBits(getValues()[0]);
  auto issue = [&](Kind kind) {
    return [&, kind]() -> Values {
      Value old = emit.create<ModifyOp>(kind, bits, bitsCell);
      return request.noNaNs ? ifUsed({old}) : Values{old};
    };
  };
  auto issueBySign = [&] {
    return emit.ifElse(emit.ltSigned(bits, 0),
                       issue(isMax ? Kind::MinU : Kind::MaxU),
                       issue(isMax ? Kind::MaxS : Kind::MinS));
  };
  auto asFloat = [&](const Values &old) -> Values {
    if (!request.resultUsed)
      return {};
    return {emit.fromBits(old[0], request.type)};
  };
  if (request.noNaNs)
    return asFloat(issueBySign());

  // A NaN operand goes to the loop as well, which then only reads.
  int64_t winningSign = isMax ? 0 : format.getSignBit();
  Value winningNaN =
      emit.constant(bits.getType(), format.getQuietNaN() | winningSign);
  Value old = emit.ifElse(
      format.isNaN(emit, bits), [&] { return Values{winningNaN}; },
      issueBySign)[0];
  Value won =
      emit.ltSigned(format.getInfinity(), emit.bitXor(old, winningSign));
  // So rare a loop is not worth more code.
  policy = RetryPolicy::None;
  return emit.ifElse(
      won, [&] { return loop(); }, [&] { return asFloat({old}); });
}
