//===- Coarsening.cpp - Copies of a block, side by side -------------------===//

#include "Transforms/Contention/Coarsening.h"

#include "Analysis/Combining.h"
#include "Analysis/Uniformity.h"
#include "Target/Backend.h"
#include "Transforms/Combine.h"
#include "Transforms/PassDetail.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace gpuatomic;

namespace {
/// What one value of the body is in each copy.
struct Copies {
  enum class Shape : uint8_t { Same, Linear, Varying };
  Shape shape;
  /// Each copy's value if they vary, and else the first copy's.
  SmallVector<Value> values;
};
using Shape = Copies::Shape;

class Coarsener {
public:
  Coarsener(Emitter &emit, const Coarsening &how, const Target &target)
      : emit(emit), step(how.step), width(how.width),
        areAdjacent(how.areAdjacent), target(target) {}

  void set(Value value, Shape shape, ArrayRef<Value> values) {
    copies[value] = {shape, SmallVector<Value>(values)};
  }
  /// Copies `first` and the ops after it in its block.
  void coarsenFrom(Operation *first);

private:
  /// Each test copies the rest of its block.
  static constexpr unsigned maxTests = 8;

  /// A faster form of one op, and the test that makes it right, if any.
  struct Speculation {
    Value test;
    std::function<void()> build;
  };

  Shape getShape(Value value) const {
    auto found = copies.find(value);
    return found == copies.end() ? Shape::Same : found->second.shape;
  }
  bool areSame(ValueRange values) const {
    return llvm::all_of(values,
                        [&](Value v) { return getShape(v) == Shape::Same; });
  }
  Value get(Value value, unsigned copy = 0);
  Value getDynamic(Value value, Value copy, IRMapping &mapping);

  std::optional<Speculation> speculateDivision(Operation *op);
  std::optional<Speculation> speculateVector(Operation *op);
  unsigned getVectorWidth(Operation *op, MemRefType type);
  void buildVector(Operation *op, Value base, ValueRange indices,
                   unsigned lanes);

  void coarsenOp(Operation *op);
  void coarsenIf(scf::IfOp op);
  void coarsenFor(scf::ForOp loop);
  bool coarsenModify(ModifyOp op);
  bool coarsenConditionalModify(scf::IfOp branch);
  SmallVector<Value> combineCopies(ModifyOp op, Value condition);
  Value holdsInAll(Value condition);
  Operation *cloneFor(Operation *op, unsigned copy);
  void runOneByOne(Operation *first, Operation *end);

  Emitter &emit;
  int64_t step;
  unsigned width;
  bool areAdjacent;
  const Target &target;
  DenseMap<Value, Copies> copies;
  /// The dividends and divisors whose quotient is known to be the same, each
  /// with that quotient.
  SmallVector<std::pair<std::pair<Value, Value>, Value>> evenDivisions;
  unsigned tests = 0;
};
} // namespace

Value Coarsener::get(Value value, unsigned copy) {
  auto found = copies.find(value);
  if (found == copies.end())
    return value;
  const auto &[shape, values] = found->second;
  if (shape == Shape::Varying)
    return values[copy];
  return shape == Shape::Same ? values[0] : emit.add(values[0], copy * step);
}

/// The value in a copy whose number is known only at run time.
Value Coarsener::getDynamic(Value value, Value copy, IRMapping &mapping) {
  if (Value known = mapping.lookupOrNull(value))
    return known;
  Value result = get(value);
  Operation *op = value.getDefiningOp();
  if (getShape(value) == Shape::Linear) {
    result =
        emit.add(result, emit.resize(emit.mul(copy, step), value.getType()));
  } else if (getShape(value) == Shape::Varying && op && isPureFunction(op)) {
    // Computing it again spares the fast path from keeping every copy.
    for (Value operand : op->getOperands())
      getDynamic(operand, copy, mapping);
    emit.builder.clone(*op, mapping);
    return mapping.lookup(value);
  } else if (getShape(value) == Shape::Varying) {
    for (unsigned k = 1; k < width; ++k)
      result = emit.select(emit.eq(copy, k), get(value, k), result);
  }
  mapping.map(value, result);
  return result;
}

static SetVector<Value> getInputs(Operation *op) {
  SetVector<Value> inputs(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), inputs);
  return inputs;
}

void Coarsener::runOneByOne(Operation *first, Operation *end) {
  emit.forEach(int64_t(0), width, 1, [&](Value copy) {
    IRMapping mapping;
    for (Operation *op = first; op != end; op = op->getNextNode()) {
      for (Value input : getInputs(op))
        getDynamic(input, copy, mapping);
      emit.builder.clone(*op, mapping);
    }
  });
}

Operation *Coarsener::cloneFor(Operation *op, unsigned copy) {
  IRMapping mapping;
  for (Value input : getInputs(op))
    mapping.map(input, get(input, copy));
  return emit.builder.clone(*op, mapping);
}

//===----------------------------------------------------------------------===//
// What needs a test
//===----------------------------------------------------------------------===//

/// Adjacent numbers mostly have one quotient, and adjacent remainders.
std::optional<Coarsener::Speculation>
Coarsener::speculateDivision(Operation *op) {
  bool isQuotient = isa<arith::DivUIOp, arith::DivSIOp>(op);
  if ((!isQuotient && !isa<arith::RemUIOp, arith::RemSIOp>(op)) ||
      getShape(op->getOperand(0)) != Shape::Linear ||
      !areSame(op->getOperand(1)))
    return std::nullopt;
  Value dividend = get(op->getOperand(0)), divisor = get(op->getOperand(1));
  std::pair key(op->getOperand(0), op->getOperand(1));
  auto *known = llvm::find_if(evenDivisions,
                              [&](const auto &it) { return it.first == key; });
  bool isKnown = known != evenDivisions.end();
  Type type = dividend.getType();
  Value ends =
      emit.bitOr(emit.bitOr(dividend, emit.add(dividend, width)), divisor);
  bool narrows =
      getTuning(target).hasSlowWideDivision && getStorageBits(type) > 32;
  if (narrows) {
    dividend = emit.resize(dividend, emit.getInt(32));
    divisor = emit.max(emit.resize(divisor, emit.getInt(32)), 1);
  }
  Value quotient = isKnown ? known->second : emit.div(dividend, divisor);
  Value remainder = emit.sub(dividend, emit.mul(quotient, divisor));
  auto build = [=] {
    evenDivisions.push_back({key, quotient});
    set(op->getResult(0), isQuotient ? Shape::Same : Shape::Linear,
        emit.resize(isQuotient ? quotient : remainder, type));
  };
  if (isKnown)
    return Speculation{nullptr, build};

  // With no sign bit anywhere, nothing wraps and both divisions agree.
  Value fits = emit.le(width, emit.sub(divisor, remainder));
  Value isSmall = narrows ? emit.le(ends, UINT32_MAX) : emit.ltSigned(-1, ends);
  return Speculation{emit.bitAnd(fits, isSmall), build};
}

unsigned Coarsener::getVectorWidth(Operation *op, MemRefType type) {
  if (auto modify = dyn_cast<ModifyOp>(op))
    return std::min(width, getPackingWidth(modify, target));
  Type element = type.getElementType();
  if (!element.isIntOrFloat() || !isAtomicType(element))
    return 1;
  unsigned widest = getTuning(target).widestVector;
  return std::min({width, widest, 128 / getStorageBits(element)});
}

void Coarsener::buildVector(Operation *op, Value base, ValueRange indices,
                            unsigned lanes) {
  auto type =
      VectorType::get(lanes, cast<MemRefType>(base.getType()).getElementType());
  llvm::Align alignment(getStorageBits(type) / 8);
  SmallVector<Value> loaded;
  for (unsigned first = 0; first < width; first += lanes) {
    auto at =
        llvm::map_to_vector(indices, [&](Value v) { return get(v, first); });
    if (isa<memref::LoadOp>(op)) {
      Value vector =
          emit.create<vector::LoadOp>(type, get(base), at,
                                      /*nontemporal=*/false, alignment);
      for (unsigned lane = 0; lane < lanes; ++lane)
        loaded.push_back(emit.create<vector::ExtractOp>(vector, lane));
      continue;
    }
    SmallVector<Value> parts;
    for (unsigned lane = 0; lane < lanes; ++lane)
      parts.push_back(get(op->getOperand(0), first + lane));
    Value vector = emit.create<vector::FromElementsOp>(type, parts);
    if (auto modify = dyn_cast<ModifyOp>(op)) {
      Cell cell = Cell::of(modify);
      cell.base = get(base);
      cell.indices.assign(at.begin(), at.end());
      cell.aligned = true;
      buildLike(emit, modify, modify.getKind(), vector, cell);
    } else {
      emit.create<vector::StoreOp>(vector, get(base), at, /*nontemporal=*/false,
                                   alignment);
    }
  }
  if (!loaded.empty())
    set(op->getResult(0), Shape::Varying, loaded);
}

std::optional<Coarsener::Speculation>
Coarsener::speculateVector(Operation *op) {
  if (!isa<memref::LoadOp, memref::StoreOp, ModifyOp>(op))
    return std::nullopt;
  ValueRange location = op->getOperands().drop_front(!isa<memref::LoadOp>(op));
  Value base = location.front();
  ValueRange indices = location.drop_front();
  if (indices.empty() || getShape(indices.back()) != Shape::Linear ||
      !areSame(location.drop_back()))
    return std::nullopt;
  auto type = cast<MemRefType>(base.getType());
  unsigned lanes = getVectorWidth(op, type);
  if (lanes == 1 || !type.isLastDimUnitStride() ||
      getSpaces(base) != Space::Global)
    return std::nullopt;

  auto at = llvm::map_to_vector(indices, [&](Value v) { return get(v); });
  Value address = emit.create<AddressOp>(get(base), at);
  int64_t bytes = lanes * getStorageBits(type.getElementType()) / 8;
  return Speculation{emit.eq(emit.bitAnd(address, bytes - 1), 0),
                     [=] { buildVector(op, base, indices, lanes); }};
}

Value Coarsener::holdsInAll(Value condition) {
  Value all = emit.boolean(true);
  llvm::SmallSetVector<Value, 4> terms;
  terms.insert(condition);
  for (size_t next = 0; next < terms.size(); ++next) {
    Value term = terms[next];
    if (auto both = term.getDefiningOp<arith::AndIOp>()) {
      terms.insert_range(both->getOperands());
      continue;
    }
    all = emit.bitAnd(get(term), all);
    auto compare = term.getDefiningOp<arith::CmpIOp>();
    if (compare && getShape(compare.getLhs()) == Shape::Linear &&
        areSame(compare.getRhs()) &&
        llvm::is_contained(
            {arith::CmpIPredicate::ult, arith::CmpIPredicate::slt},
            compare.getPredicate())) {
      Value room = emit.sub(get(compare.getRhs()), get(compare.getLhs()));
      all = emit.bitAnd(all, emit.lt((width - 1) * step, room));
      continue;
    }
    for (unsigned copy = 1; copy < width; ++copy)
      all = emit.bitAnd(all, get(term, copy));
  }
  return all;
}

void Coarsener::coarsenIf(scf::IfOp op) {
  auto coarsenBranch = [&](Block *block) {
    size_t known = evenDivisions.size();
    if (block)
      coarsenFrom(&block->front());
    evenDivisions.truncate(known);
    return Emitter::Values();
  };
  bool isSame = areSame(op.getCondition());
  if (!isSame && coarsenConditionalModify(op))
    return;
  emit.ifElse(
      isSame ? get(op.getCondition()) : holdsInAll(op.getCondition()),
      [&] { return coarsenBranch(op.thenBlock()); },
      [&] {
        if (isSame)
          return coarsenBranch(op.elseBlock());
        runOneByOne(op, op->getNextNode());
        return Emitter::Values();
      });
}

//===----------------------------------------------------------------------===//
// Copies that share an address
//===----------------------------------------------------------------------===//

/// One atomic for the copies where `condition` holds, or for all if it is null.
/// Gives each copy's old value, if that is used.
SmallVector<Value> Coarsener::combineCopies(ModifyOp op, Value condition) {
  Kind kind = *getCombiningKind(op.getKind());
  Value identity = buildIdentity(emit, kind, op.getType());
  Value any = emit.boolean(!condition);
  SmallVector<Value> totals;
  for (unsigned copy = 0; copy < width; ++copy) {
    Value operand = get(op.getValue(), copy);
    if (condition) {
      operand = emit.select(get(condition, copy), operand, identity);
      any = emit.bitOr(any, get(condition, copy));
    }
    totals.push_back(
        copy == 0 ? operand : buildCombine(emit, kind, totals.back(), operand));
  }
  auto issue = [&]() -> Emitter::Values {
    auto shared = cast<ModifyOp>(cloneFor(op, 0));
    shared.getValueMutable().assign(totals.back());
    return {shared};
  };
  if (op.use_empty()) {
    emit.ifThen(any, issue);
    return {};
  }
  SmallVector<Value> olds = {
      emit.ifElse(any, issue, [&] { return Emitter::Values{identity}; })[0]};
  for (Value before : ArrayRef(totals).drop_back())
    olds.push_back(buildCombine(emit, op.getKind(), olds.front(), before));
  return olds;
}

/// Narrow types are left to the tables, which accumulate them in 32 bits.
static bool canCombineCopies(ModifyOp op, const Target &target) {
  return getCombiningObstacle(op, target).empty() &&
         getStorageBits(op.getType()) >= 32;
}

bool Coarsener::coarsenModify(ModifyOp op) {
  if (!canCombineCopies(op, target) || !areSame(op.getBase()))
    return false;
  if (areSame(op.getIndices())) {
    set(op, Shape::Varying, combineCopies(op, nullptr));
    return true;
  }
  // A 64-bit integer atomic is expensive enough to pay for comparing addresses.
  if (!areAdjacent || !op.use_empty() || !op.getType().isInteger(64))
    return false;
  Value equal = emit.boolean(true);
  for (Value index : op.getIndices())
    for (unsigned copy = 1; copy < width; ++copy)
      equal = emit.bitAnd(equal, emit.eq(get(index), get(index, copy)));
  emit.ifElse(
      equal, [&] { return Emitter::Values(combineCopies(op, nullptr)); },
      [&] {
        runOneByOne(op, op->getNextNode());
        return Emitter::Values();
      });
  return true;
}

/// Takes the atomic with which a branch starts, such as the one that claims a
/// place in an output, out of the branch.
bool Coarsener::coarsenConditionalModify(scf::IfOp branch) {
  Block::iterator first = branch.thenBlock()->begin();
  auto isBefore = [](Operation &op) { return isTotalFunction(&op); };
  auto op = dyn_cast<ModifyOp>(
      *std::find_if_not(first, branch.thenBlock()->end(), isBefore));
  if (!op || !canCombineCopies(op, target))
    return false;
  for (Operation &before : llvm::make_range(first, op->getIterator()))
    coarsenOp(&before);
  if (!areSame(op->getOperands().drop_front()))
    return false;

  SmallVector<Value> olds = combineCopies(op, branch.getCondition());
  for (unsigned copy = 0; copy < width; ++copy) {
    auto rest = cast<scf::IfOp>(cloneFor(branch, copy));
    ModifyOp done = *rest.thenBlock()->getOps<ModifyOp>().begin();
    if (!olds.empty())
      done.getResult().replaceAllUsesWith(olds[copy]);
    done.erase();
  }
  return true;
}

//===----------------------------------------------------------------------===//
// The walk
//===----------------------------------------------------------------------===//

/// One loop carries the state of every copy. Nothing in it is speculated, for a
/// test would have to hand that state on from both of its branches.
void Coarsener::coarsenFor(scf::ForOp loop) {
  auto flatten = [&](ValueRange values) {
    Emitter::Values all;
    for (Value value : values)
      for (unsigned copy = 0; copy < width; ++copy)
        all.push_back(get(value, copy));
    return all;
  };
  auto unflatten = [&](ValueRange values, Emitter::Values all) {
    for (auto [i, value] : llvm::enumerate(values))
      set(value, Shape::Varying, ArrayRef(all).slice(i * width, width));
  };
  auto buildBody = [&](Value counter, ValueRange state) {
    set(loop.getInductionVar(), Shape::Same, counter);
    unflatten(loop.getRegionIterArgs(), state);
    for (Operation &op : loop.getBody()->without_terminator())
      coarsenOp(&op);
    return flatten(loop.getYieldedValues());
  };
  unflatten(loop.getResults(),
            emit.forEach(get(loop.getLowerBound()), get(loop.getUpperBound()),
                         get(loop.getStep()), flatten(loop.getInitArgs()),
                         buildBody));
}

void Coarsener::coarsenOp(Operation *op) {
  auto loop = dyn_cast<scf::ForOp>(op);
  if (loop && !loop.getUnsignedCmp() &&
      areSame(op->getOperands().take_front(3)))
    return coarsenFor(loop);
  if (auto modify = dyn_cast<ModifyOp>(op); modify && coarsenModify(modify))
    return;
  auto branch = dyn_cast<scf::IfOp>(op);
  if (branch && branch.getNumResults() == 0)
    return coarsenIf(branch);

  ValueRange operands = op->getOperands();
  Shape shape = Shape::Varying;
  auto isLinear = [&](unsigned linear, unsigned same) {
    return getShape(operands[linear]) == Shape::Linear &&
           areSame(operands[same]);
  };
  bool mayShare = isa<memref::LoadOp>(op) ||
                  (op->getNumRegions() == 0 && isMemoryEffectFree(op));
  if (mayShare && areSame(operands))
    shape = Shape::Same;
  else if ((isa<arith::AddIOp, arith::SubIOp>(op) && isLinear(0, 1)) ||
           (isa<arith::AddIOp>(op) && isLinear(1, 0)))
    shape = Shape::Linear;

  SmallVector<Operation *> clones;
  for (unsigned copy = 0; copy < (shape == Shape::Varying ? width : 1); ++copy)
    clones.push_back(cloneFor(op, copy));
  for (OpResult result : op->getResults())
    set(result, shape,
        llvm::map_to_vector(clones, [&](Operation *clone) -> Value {
          return clone->getResult(result.getResultNumber());
        }));
}

void Coarsener::coarsenFrom(Operation *first) {
  Operation *end = &first->getBlock()->back();
  for (Operation *op = first; op != end; op = op->getNextNode()) {
    std::optional<Speculation> faster;
    if (areAdjacent && tests < maxTests) {
      faster = speculateDivision(op);
      if (!faster)
        faster = speculateVector(op);
    }
    if (!faster) {
      coarsenOp(op);
    } else if (!faster->test) {
      faster->build();
    } else {
      ++tests;
      emit.ifElse(
          faster->test,
          [&] {
            faster->build();
            coarsenFrom(op->getNextNode());
            return Emitter::Values();
          },
          [&] {
            runOneByOne(op, end);
            return Emitter::Values();
          });
      return;
    }
  }
}

void gpuatomic::coarsen(Emitter &emit, Block &body, Value first,
                        const Coarsening &how, const Target &target) {
  Coarsener coarsener(emit, how, target);
  coarsener.set(body.getArgument(0), Shape::Linear, first);
  coarsener.coarsenFrom(&body.front());
}
