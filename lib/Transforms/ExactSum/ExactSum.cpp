//===- ExactSum.cpp - Float sums as integer adds and a last step ----------===//
//
// The limbs of a buffer lie in scratch memory as one plane for each limb, so
// that addends of like size touch little memory. The last step visits only the
// planes that addends have flagged, and zeroes them for the next launch. If the
// limbs would not fit, the kernel runs once for each window of cells, and skips
// the addends outside it.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Memory.h"
#include "Transforms/Combine.h"
#include "Transforms/ExactSum/Candidates.h"
#include "Transforms/ExactSum/Limbs.h"
#include "Transforms/FlatBuffer.h"
#include "Transforms/Launch.h"
#include "Transforms/PassDetail.h"
#include "gpuatomic/Transforms/Passes.h"
#include "mlir/Dialect/Complex/IR/Complex.h"

namespace gpuatomic {
#define GEN_PASS_DEF_EXACTSUMPASS
#include "gpuatomic/Transforms/Passes.h.inc"
} // namespace gpuatomic

using namespace mlir;
using namespace gpuatomic;
using namespace gpuatomic::launch;

using Values = Emitter::Values;

constexpr int64_t maxTinyCells = 16;

namespace {
/// The positions of the arguments that serve one buffer.
struct Sum {
  unsigned buffer, flags, scratch, window, firstCell;
  Limbs limbs;
  /// The floats of a cell. A complex one has the planes of its real part first.
  unsigned parts;
  /// How many cells one pass covers.
  Expr windowSize;

  unsigned countPlanes() const { return parts * limbs.getCount(); }
};

class KernelRewriter {
public:
  KernelRewriter(gpu::GPUFuncOp kernel, const ExactSums &ops, LaunchPlan &plan)
      : kernel(kernel), ops(ops), plan(plan) {}

  void run(SymbolTable &symbols, const Target &target);

private:
  void addArguments();
  void replaceAddends(const Sum &sum, ArrayRef<ModifyOp> addends);
  void add(Emitter &emit, const Sum &sum, const FlatBuffer &flat, Value number,
           unsigned part, Value value, const Cell &original);
  void flagLimb(Emitter &emit, const Sum &sum, Value limb);
  void addDigits(Emitter &emit, Limbs::Digits digits, const Sum &sum, Cell limb,
                 Value window);
  void buildRounding(gpu::GPUFuncOp entry, const Sum &sum);
  void round(Emitter &emit, gpu::GPUFuncOp entry, const Sum &sum,
             const FlatBuffer &flat, Limbs::Range range, Value local,
             unsigned part);

  gpu::GPUFuncOp kernel;
  const ExactSums &ops;
  LaunchPlan &plan;
  SmallVector<Sum> sums;
  /// Counts the addends where no bound on them is known at launch.
  std::optional<unsigned> counter;
  /// Holds `Limbs::getDigitLimit` where such a bound is known.
  std::optional<unsigned> digitLimit;
  /// Every buffer is so small that its one window is a constant.
  bool isTiny = true;
};
} // namespace

void KernelRewriter::addArguments() {
  Builder builder(kernel);
  uint64_t bytesPerCell = 0, fixedBytes = 8, addendsPerThread = 0;
  bool isUnbounded = false;
  for (const auto &[position, addends] : ops) {
    auto type = cast<MemRefType>(kernel.getArgument(position).getType());
    auto complex = dyn_cast<ComplexType>(type.getElementType());
    Limbs limbs(complex ? complex.getElementType() : type.getElementType());
    sums.push_back({position, 0, 0, 0, 0, limbs, complex ? 2U : 1U, 0});
    isTiny &= type.hasStaticShape() && type.getLayout().isIdentity() &&
              type.getNumElements() <= maxTinyCells;
    bytesPerCell += 8 * sums.back().countPlanes();
    fixedBytes += uint64_t(4) * limbs.countFlags();
    for (ModifyOp op : addends) {
      addendsPerThread += getStorageBits(op.getType()) / limbs.getFormat().bits;
      isUnbounded |= !!op->getParentOfType<LoopLikeOpInterface>();
    }
  }

  bool repeatable = !isTiny && isRepeatable(kernel);
  Expr largestWindow = maximum(
      (Expr::get(Expr::Op::ScratchLimit) - fixedBytes) / bytesPerCell, 1);
  auto appendScratch = [&](unsigned bits, const Expr &cells) {
    auto type =
        MemRefType::get(ShapedType::kDynamic, builder.getIntegerType(bits));
    return appendArgument(kernel, type, scratchAttrName, cells).getArgNumber();
  };
  auto appendValue = [&](Type type, const Expr &value) {
    return appendArgument(kernel, type, valueAttrName, value).getArgNumber();
  };
  // What the runtime must zero comes first, so that it lies together.
  if (isUnbounded)
    counter = appendScratch(64, 1);
  for (Sum &sum : sums)
    sum.flags = appendScratch(32, sum.limbs.countFlags());
  for (Sum &sum : sums) {
    Expr cells = getSpan(kernel.getArgument(sum.buffer));
    sum.windowSize = repeatable ? minimum(cells, largestWindow) : cells;
    sum.scratch = appendScratch(64, sum.windowSize * sum.countPlanes());
    kernel.setArgAttr(sum.scratch, leftZeroAttrName, builder.getUnitAttr());
    plan.passes = maximum(plan.passes, ceilDiv(cells, sum.windowSize));
    if (!cast<MemRefType>(kernel.getArgument(sum.buffer).getType())
             .getLayout()
             .isIdentity())
      plan.requirements.push_back(
          {cells <= INT64_MAX,
           "argument " + std::to_string(sum.buffer) +
               " is summed exactly, so it must have no negative stride"});
    plan.requirements.push_back({fact(Expr::Op::Alone, sum.buffer),
                                 "argument " + std::to_string(sum.buffer) +
                                     " is summed exactly, so it must overlap "
                                     "no other argument, nor itself"});
  }
  Expr addends = threads() * addendsPerThread;
  if (!isUnbounded)
    plan.requirements.push_back(
        {addends <= Limbs::maxAddends,
         "an exact sum takes at most 2^34 addends a launch"});
  for (Sum &sum : sums) {
    sum.window = appendValue(builder.getIndexType(), sum.windowSize);
    sum.firstCell = appendValue(builder.getIndexType(),
                                Expr::get(Expr::Op::Pass) * sum.windowSize);
  }
  if (!isUnbounded && !isTiny)
    digitLimit =
        appendValue(builder.getI64Type(), Limbs::getDigitLimit(addends));
}

static Value isFlagged(Emitter &emit, gpu::GPUFuncOp entry, const Sum &sum) {
  return emit.lt(Limbs::maxUnflaggedLimbs,
                 emit.create<memref::DimOp>(entry.getArgument(sum.scratch), 0));
}

static Values getParts(Emitter &emit, Value value) {
  if (!isa<ComplexType>(value.getType()))
    return {value};
  return {emit.create<complex::ReOp>(value), emit.create<complex::ImOp>(value)};
}

/// An infinity or a NaN goes straight to the cell. Which of those the cell ends
/// as does not depend on the order.
static void addSpecial(Emitter &emit, const Sum &sum, unsigned part,
                       Value value, const Cell &cell) {
  const FloatFormat &format = sum.limbs.getFormat();
  Value bits = emit.toBits(value);
  auto add = [&](Value current) {
    Value clashes = emit.bitAnd(emit.ne(current, bits),
                                emit.bitNot(format.isFinite(emit, current)));
    Value isNaN = emit.bitOr(clashes, format.isNaN(emit, bits));
    return emit.select(isNaN, format.getQuietNaN(), bits);
  };
  unsigned width = sum.parts * format.bits;
  if (width > 64) {
    emit.create<UpdateOp>(
        value.getType(), cell.withView(part == 0 ? View::Real : View::Imag),
        [&](Value old) {
          return emit.fromBits(add(emit.toBits(old)), old.getType());
        });
    return;
  }
  emit.create<UpdateOp>(
      emit.getInt(width), cell.withView(View::Bits), [&](Value old) {
        int64_t shift = int64_t(part) * format.bits;
        Value current = emit.resize(emit.shr(old, shift), bits.getType());
        Value change =
            emit.resize(emit.bitXor(current, add(current)), old.getType());
        return emit.bitXor(old, emit.shl(change, shift));
      });
}

/// Threads race, but all store 1, and most only read the flag from their cache.
void KernelRewriter::flagLimb(Emitter &emit, const Sum &sum, Value limb) {
  Value flags = kernel.getArgument(sum.flags);
  emit.ifThen(isFlagged(emit, kernel, sum), [&] {
    Value index = emit.resize(limb, emit.getIndex());
    Value flag = emit.create<memref::LoadOp>(flags, index);
    emit.ifThen(emit.eq(flag, int64_t(0)), [&] {
      emit.create<memref::StoreOp>(emit.constant(flag.getType(), 1), flags,
                                   index);
    });
  });
}

void KernelRewriter::addDigits(Emitter &emit, Limbs::Digits digits,
                               const Sum &sum, Cell limb, Value window) {
  Value merges = digitLimit ? isFlagged(emit, kernel, sum) : nullptr;
  if (merges)
    sum.limbs.mergeLastDigit(
        emit, digits,
        emit.select(merges, kernel.getArgument(*digitLimit), int64_t(0)));
  Value last = digits.values.pop_back_val();
  for (Value digit : digits.values) {
    emit.create<ModifyOp>(Kind::AddI, digit, limb);
    limb.indices[0] = emit.add(limb.indices[0], window);
  }
  auto addLast = [&] { emit.create<ModifyOp>(Kind::AddI, last, limb); };
  if (merges)
    emit.ifThen(emit.bitOr(emit.bitNot(merges), emit.ne(last, int64_t(0))),
                addLast);
  else
    addLast();
}

void KernelRewriter::add(Emitter &emit, const Sum &sum, const FlatBuffer &flat,
                         Value number, unsigned part, Value value,
                         const Cell &original) {
  const FloatFormat &format = sum.limbs.getFormat();
  Value bits = emit.toBits(value), window = kernel.getArgument(sum.window);
  Value local = number;
  if (isTiny)
    window = flat.getSpan();
  else
    local = emit.sub(number, kernel.getArgument(sum.firstCell));
  Value inWindow = emit.lt(local, window), finite = format.isFinite(emit, bits);
  // Adding -0 changes no cell.
  Value counts = emit.bitAnd(finite, emit.ne(bits, format.getSignBit()));
  emit.ifElse(
      emit.bitAnd(inWindow, counts),
      [&] {
        Limbs::Digits digits = sum.limbs.split(emit, bits);
        if (!isTiny) {
          Value lowest = digits.limb;
          sum.limbs.centerZero(emit, digits, bits);
          digits.limb =
              emit.select(isFlagged(emit, kernel, sum), digits.limb, lowest);
          flagLimb(emit, sum, digits.limb);
        }
        Value plane = emit.add(digits.limb, part * sum.limbs.getCount());
        plane = emit.mul(emit.resize(plane, emit.getIndex()), window);
        Cell limb(kernel.getArgument(sum.scratch), emit.add(plane, local),
                  Scope::Device, original.order);
        addDigits(emit, digits, sum, limb, window);
        if (counter)
          emit.create<ModifyOp>(
              Kind::AddI, emit.constant(emit.getInt(64), 1),
              Cell(kernel.getArgument(*counter), emit.index(0)));
        return Values();
      },
      [&] {
        emit.ifThen(emit.bitAnd(inWindow, emit.bitNot(finite)), [&] {
          addSpecial(emit, sum, part, value, flat.getCell(number));
        });
        return Values();
      });
}

void KernelRewriter::replaceAddends(const Sum &sum,
                                    ArrayRef<ModifyOp> addends) {
  OpBuilder builder = OpBuilder::atBlockBegin(&kernel.front());
  Emitter start(builder, kernel.getLoc());
  FlatBuffer flat(start, kernel.getArgument(sum.buffer));
  for (ModifyOp op : addends) {
    builder.setInsertionPoint(op);
    Emitter emit(builder, op.getLoc());
    auto vector = dyn_cast<VectorType>(op.getType());
    for (int64_t lane = 0; lane < (vector ? vector.getNumElements() : 1);
         ++lane) {
      Cell cell = Cell::of(op);
      Value value = op.getValue();
      if (vector) {
        cell.indices.back() = emit.add(cell.indices.back(), lane);
        value = emit.fold<vector::ExtractOp>(value, lane);
      }
      Value number = flat.getNumber(emit, cell.base, cell.indices);
      for (auto [part, addend] : llvm::enumerate(getParts(emit, value)))
        add(emit, sum, flat, number, part,
            op.getKind() == Kind::SubF ? buildNegation(emit, addend) : addend,
            cell);
    }
    op.erase();
  }
}

void KernelRewriter::buildRounding(gpu::GPUFuncOp entry, const Sum &sum) {
  Block &body = entry.front();
  while (body.getTerminator() != &body.front())
    body.getTerminator()->getPrevNode()->erase();
  entry.removeKnownBlockSizeAttr();
  entry.removeKnownGridSizeAttr();
  OpBuilder builder = OpBuilder::atBlockBegin(&body);
  Emitter emit(builder, entry.getLoc());

  FlatBuffer flat(emit, entry.getArgument(sum.buffer));
  Limbs::Range range =
      sum.limbs.findRange(emit, isFlagged(emit, entry, sum), [&](Value limb) {
        return emit.create<memref::LoadOp>(entry.getArgument(sum.flags),
                                           emit.resize(limb, emit.getIndex()));
      });
  Value step = emit.create<gpu::GridDimOp>(gpu::Dimension::x);
  step = emit.mul(step, emit.create<gpu::BlockDimOp>(gpu::Dimension::x));
  emit.forEach(emit.create<gpu::GlobalIdOp>(gpu::Dimension::x),
               entry.getArgument(sum.window), step, [&](Value local) {
                 for (unsigned part : llvm::seq(sum.parts))
                   round(emit, entry, sum, flat, range, local, part);
               });
}

void KernelRewriter::round(Emitter &emit, gpu::GPUFuncOp entry, const Sum &sum,
                           const FlatBuffer &flat, Limbs::Range range,
                           Value local, unsigned part) {
  Value scratch = entry.getArgument(sum.scratch);
  auto locate = [&](Value limb) {
    Value plane = emit.add(limb, part * sum.limbs.getCount());
    plane = emit.mul(emit.resize(plane, emit.getIndex()),
                     entry.getArgument(sum.window));
    return emit.add(plane, local);
  };
  auto loadLimb = [&](Value limb) -> Value {
    return emit.create<memref::LoadOp>(scratch, locate(limb));
  };
  emit.ifThen(Limbs::isReached(emit, range, loadLimb), [&] {
    Cell cell = flat.getCell(emit.add(local, entry.getArgument(sum.firstCell)));
    Value old = emit.create<memref::LoadOp>(cell.base, cell.indices);
    Values parts = getParts(emit, old);
    Value bits =
        sum.limbs.addTo(emit, range, loadLimb, emit.toBits(parts[part]));
    emit.forEach(range.begin, range.end, 1, [&](Value limb) {
      emit.create<memref::StoreOp>(emit.constant(emit.getInt(64), 0), scratch,
                                   locate(limb));
    });
    if (counter) {
      Value addends = emit.create<memref::LoadOp>(entry.getArgument(*counter),
                                                  emit.index(0));
      bits = emit.select(emit.lt(Limbs::maxAddends, addends),
                         sum.limbs.getFormat().getQuietNaN(), bits);
    }
    parts[part] = emit.fromBits(bits, parts[part].getType());
    Value sumValue =
        sum.parts == 1
            ? parts[0]
            : emit.create<complex::CreateOp>(old.getType(), parts[0], parts[1]);
    emit.create<memref::StoreOp>(sumValue, cell.base, cell.indices);
  });
}

void KernelRewriter::run(SymbolTable &symbols, const Target &target) {
  addArguments();
  for (const Sum &sum : sums)
    replaceAddends(sum, ops.lookup(sum.buffer));

  // No entry point keeps the kernel's name: none gives the sum by itself.
  std::string name = kernel.getName().str();
  unsigned size = std::min(256u, target.maxWorkgroupSize);
  for (const Sum &sum : sums) {
    gpu::GPUFuncOp entry =
        cloneKernel(kernel, name + "_round" + Twine(sum.buffer), symbols);
    buildRounding(entry, sum);
    Launch &after = plan.after.emplace_back(entry);
    after.grid = {minimum(ceilDiv(sum.windowSize, size), UINT16_MAX), 1, 1};
    after.block = {size, 1, 1};
  }
  plan.variants.back().entry = cloneKernel(kernel, name + "_exact", symbols);
  symbols.erase(kernel);
  plan.write();
}

/// Gives a launch that names `kernel` something to name, once `kernel` is gone.
static gpu::GPUFuncOp buildStandIn(gpu::GPUFuncOp kernel) {
  OpBuilder builder(kernel.getContext());
  auto standIn = gpu::GPUFuncOp::create(
      builder, kernel.getLoc(), kernel.getName(), kernel.getFunctionType());
  standIn->setAttr(gpu::GPUDialect::getKernelFuncAttrName(),
                   builder.getUnitAttr());
  builder.setInsertionPointToStart(&standIn.front());
  FollowPlanOp::create(builder, kernel.getLoc());
  gpu::ReturnOp::create(builder, kernel.getLoc());
  return standIn;
}

namespace {
struct ExactSum : TargetPass<gpuatomic::impl::ExactSumPassBase<ExactSum>> {
  using TargetPass::TargetPass;

  LogicalResult rewrite(gpu::GPUFuncOp kernel, const ExactSums &sums,
                        const Target &target) {
    if (!kernel.getBody().hasOneBlock())
      return emitError(kernel.getLoc(),
                       "an exact sum needs structured control flow; "
                       "run gpuatomic-prepare-kernels first");
    auto module = cast<gpu::GPUModuleOp>(kernel->getParentOp());
    FailureOr<std::vector<LaunchPlan>> plans = LaunchPlan::read(module);
    if (failed(plans))
      return failure();
    auto plan = llvm::find_if(*plans, [&](const LaunchPlan &it) {
      return llvm::ArrayRef(it.getEntries()) == llvm::ArrayRef(kernel);
    });
    if (plan == plans->end())
      return emitError(kernel.getLoc(),
                       "this entry point is one of several in a plan; run "
                       "gpuatomic-exact-sum before gpuatomic-plan-launches");

    bool isLaunched =
        llvm::any_of(getLaunches(module), [&](gpu::LaunchFuncOp launch) {
          return launch.getKernelName() == kernel.getName();
        });
    gpu::GPUFuncOp standIn = isLaunched ? buildStandIn(kernel) : nullptr;
    SymbolTable symbols(module);
    KernelRewriter(kernel, sums, *plan).run(symbols, target);
    if (standIn)
      symbols.insert(standIn, plan->op->getIterator());
    numBuffers += sums.size();
    return success();
  }

  LogicalResult run(const TargetLookup &targets) override {
    return forEach<FunctionOpInterface>(
        targets, [&](FunctionOpInterface function, const Target &target) {
          FailureOr<ExactSums> sums = findExactSums(function, target);
          if (failed(sums) || sums->empty())
            return LogicalResult(sums);
          return rewrite(cast<gpu::GPUFuncOp>(*function), *sums, target);
        });
  }
};
} // namespace
