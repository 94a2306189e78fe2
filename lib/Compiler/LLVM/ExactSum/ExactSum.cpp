//===- ExactSum.cpp - Exact sums in LLVM kernels --------------------------===//
//
// The limbs lie as in the pass gpuatomic-exact-sum. A pointer does not show how
// far it reaches, so each addend is tested against the buffer that the launch
// was given, and nothing is written to that buffer until all have passed. A
// further buffer therefore notes the infinities and NaNs.
//
//===----------------------------------------------------------------------===//

#include "Compiler/LLVM/ExactSum/ExactSum.h"

#include "Bundle/Shorthand.h"
#include "Compiler/LLVM/ExactSum/Candidates.h"
#include "Compiler/LLVM/ExactSum/Offsets.h"
#include "Compiler/LLVM/ExactSum/Rounding.h"
#include "Compiler/LLVM/IR/BuiltIns.h"
#include "Compiler/LLVM/IR/Flatten.h"
#include "Compiler/LLVM/IR/Parameters.h"
#include "Compiler/LLVM/Kernels.h"
#include "Compiler/LLVM/Raise.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::launch;

namespace {
/// The scratch buffers, in the order of the plan and of the added arguments.
/// Those that the runtime must zero come first: each sum has one of flags.
enum ScratchPosition : uint8_t { Fault, Counter, FirstFlags };
enum SumPosition : uint8_t { LimbPlanes, Specials, BuffersPerSum };
/// The values that follow them for each sum.
enum ValuePosition : uint8_t {
  Span,
  Window,
  FirstCell,
  DigitLimit,
  ValuesPerSum
};

class KernelRewriter {
public:
  KernelRewriter(LLVMInput &input, Stubs &stubs, Function &kernel,
                 SmallVector<BufferSum, 2> sums);

  ExactPlan run();

private:
  void planLaunch();
  void addArguments();
  void replace(unsigned number, const Site &site, ArrayRef<Function *> split);
  void add(IRBuilder<> &builder, unsigned number, const Site &site,
           Value *offset, Value *bits, ArrayRef<Function *> split);
  void flagLimb(IRBuilder<> &builder, unsigned number, Value *limb);

  Value *getScratch(unsigned position) const {
    return kernel->getArg(ownArguments + position);
  }
  Value *getScratch(unsigned number, SumPosition position) const {
    return getScratch(FirstFlags + sums.size() + number * BuffersPerSum +
                      position);
  }
  Value *getValue(unsigned number, ValuePosition position) const {
    return kernel->getArg(ownArguments + plan.additions.scratch.size() +
                          number * ValuesPerSum + position);
  }

  LLVMInput &input;
  Stubs &stubs;
  Function *kernel;
  SmallVector<BufferSum, 2> sums;
  SmallVector<Limbs, 2> limbs;
  unsigned ownArguments;
  /// A sum is in a loop, so no bound on the addends is known at launch.
  bool counts = false;
  OffsetBuilder offsets;
  ExactPlan plan;
};
} // namespace

static unsigned countLanes(const Site &site) {
  auto *vector = dyn_cast<FixedVectorType>(site.type);
  return vector ? vector->getNumElements() : 1;
}

KernelRewriter::KernelRewriter(LLVMInput &input, Stubs &stubs, Function &kernel,
                               SmallVector<BufferSum, 2> sums)
    : input(input), stubs(stubs), kernel(&kernel), sums(std::move(sums)),
      ownArguments(kernel.arg_size()) {
  mlir::Builder builder(&input.session.context);
  for (const BufferSum &sum : this->sums)
    limbs.emplace_back(convertScalar(builder, sum.element,
                                     sum.element->getScalarSizeInBits()));
  for (auto cycle = scc_begin(&kernel); !cycle.isAtEnd(); ++cycle)
    for (BasicBlock *block : *cycle)
      counts |= cycle.hasCycle() && any_of(*block, roundsInOrder);
}

void KernelRewriter::planLaunch() {
  Kernel &launch = plan.additions;
  launch.scratch = {{Scalar::I32, 1}, {Scalar::I64, 1}};
  std::string tooMany = "an exact sum takes at most 2^34 addends a launch";
  launch.assertions = {"an addend of an exact sum is outside the buffer that "
                       "its pointer starts, or is not aligned",
                       tooMany};
  uint64_t bytesPerCell = 0, fixedBytes = 12, addendsPerThread = 0;
  for (auto [sum, own] : zip(sums, limbs)) {
    bytesPerCell += 8 * own.getCount() + 4;
    fixedBytes += uint64_t(4) * own.countFlags();
    launch.scratch.push_back({Scalar::I32, own.countFlags()});
    for (const Site &site : sum.sites)
      addendsPerThread += countLanes(site);
  }
  Expr addends = threads() * addendsPerThread;
  if (!counts)
    launch.requirements.push_back({addends <= Limbs::maxAddends, tooMany});

  unsigned firstScratch = getFields(*kernel).size();
  auto getPointer = [](unsigned position) {
    return EntryArgument{true, 8, fact(Expr::Op::Address, position)};
  };
  bool repeatable = isRepeatable(*kernel);
  Expr largestWindow = maximum(
      (Expr::get(Expr::Op::ScratchLimit) - fixedBytes) / bytesPerCell, 1);
  unsigned size = std::min(256U, input.session.target.maxWorkgroupSize);
  for (auto [number, sum, own] : enumerate(sums, limbs)) {
    Expr span = Expr::get(Expr::Op::Size, {sum.parameter, 0}) /
                (own.getFormat().bits / 8);
    Expr window = repeatable ? minimum(span, largestWindow) : span;
    Expr firstCell = Expr::get(Expr::Op::Pass) * window;
    append_values(plan.values, span, window, firstCell,
                  Limbs::getDigitLimit(addends));
    launch.passes = maximum(launch.passes, ceilDiv(span, window));
    launch.requirements.push_back(
        {fact(Expr::Op::Alone, sum.parameter),
         "argument " + std::to_string(sum.parameter) +
             " is summed exactly, so it must share its allocation with no "
             "other argument"});

    plan.roundings.push_back(
        buildRounding(stubs, own, *kernel,
                      kernel->getName() + "_round" + Twine(sum.parameter)));
    Step &step = launch.after.emplace_back();
    step.entry = plan.roundings.back()->getName();
    step.grid = {minimum(ceilDiv(window, size), UINT16_MAX), 1, 1};
    step.block = {size, 1, 1};
    step.arguments = {
        getPointer(sum.parameter),
        getPointer(firstScratch + Fault),
        getPointer(firstScratch + Counter),
        getPointer(firstScratch + FirstFlags + number),
        getPointer(firstScratch + launch.scratch.size()),
        getPointer(firstScratch + launch.scratch.size() + Specials),
        {false, 8, window},
        {false, 8, firstCell}};
    launch.scratch.push_back(
        {Scalar::I64, window * own.getCount(), /*isLeftZero=*/true});
    launch.scratch.push_back({Scalar::I32, window, /*isLeftZero=*/true});
  }
}

void KernelRewriter::addArguments() {
  IRBuilder<> builder(kernel->getContext());
  size_t buffers = plan.additions.scratch.size();
  SmallVector<Type *> types(
      buffers,
      builder.getPtrTy(getBackend(*kernel->getParent()).addressSpaces.global));
  types.append(plan.values.size(), builder.getInt64Ty());
  Function *copy =
      cloneWithArguments(*kernel, "", kernel->getReturnType(), types);
  for (unsigned position : seq(buffers))
    copy->addParamAttr(ownArguments + position, Attribute::NoAlias);

  DenseMap<llvm::Instruction *, llvm::Instruction *> copies;
  for (auto [from, to] : zip(instructions(*kernel), instructions(*copy))) {
    input.inheritPlace(from, to);
    copies[&from] = &to;
  }
  for (BufferSum &sum : sums)
    for (Site &site : sum.sites)
      site = *findSite(*copies[site.instruction]);
  input.inheritPlace(*kernel, *copy);
  copy->takeName(kernel);
  kernel->replaceAllUsesWith(copy);
  std::exchange(kernel, copy)->eraseFromParent();
}

/// Leaves `builder` where `condition` holds, and gives the place where not.
static llvm::Instruction *branch(IRBuilder<> &builder, Value *condition) {
  llvm::Instruction *whenTrue = nullptr, *whenFalse = nullptr;
  SplitBlockAndInsertIfThenElse(condition, builder.GetInsertPoint(), &whenTrue,
                                &whenFalse);
  builder.SetInsertPoint(whenTrue);
  return whenFalse;
}

/// Threads race, but all store 1, and most only read the flag from their cache.
void KernelRewriter::flagLimb(IRBuilder<> &builder, unsigned number,
                              Value *limb) {
  IRBuilder<>::InsertPoint rest = builder.saveIP();
  branch(builder,
         builder.CreateICmpUGT(getValue(number, Window),
                               builder.getInt64(Limbs::maxUnflaggedLimbs /
                                                limbs[number].getCount())));
  Type *i32 = builder.getInt32Ty();
  Value *flag = builder.CreateGEP(i32, getScratch(FirstFlags + number), limb);
  branch(builder, builder.CreateIsNull(
                      builder.CreateFreeze(builder.CreateLoad(i32, flag))));
  builder.CreateStore(builder.getInt32(1), flag);
  builder.SetInsertPoint(&*rest.getPoint());
}

void KernelRewriter::add(IRBuilder<> &builder, unsigned number,
                         const Site &site, Value *offset, Value *bits,
                         ArrayRef<Function *> split) {
  const FloatFormat &format = limbs[number].getFormat();
  Value *window = getValue(number, Window);
  auto getBits = [&](int64_t pattern) {
    return builder.getIntN(format.bits, pattern & maxUIntN(format.bits));
  };
  auto modify = [&](AtomicRMWInst::BinOp op, Value *scratch, Value *index,
                    Value *operand, Order order) {
    Value *cell = builder.CreateGEP(operand->getType(), scratch, index);
    input.inheritPlace(*site.instruction,
                       *builder.CreateAtomicRMW(
                           op, cell, operand, MaybeAlign(), getOrdering(order),
                           getSyncScope(builder.getContext(), Scope::Device)));
  };

  unsigned bytes = format.bits / 8;
  Value *cell = builder.CreateLShr(offset, Log2_32(bytes));
  Value *isAligned = builder.CreateIsNull(builder.CreateAnd(offset, bytes - 1));
  Value *isInside = builder.CreateICmpULT(cell, getValue(number, Span));
  IRBuilder<>(branch(builder, builder.CreateAnd(isAligned, isInside)))
      .CreateStore(builder.getInt32(OutsideBuffer), getScratch(Fault));

  // Every pass counts all the addends, so a launch fails in each or in none.
  if (counts)
    modify(AtomicRMWInst::Add, getScratch(Counter), builder.getInt64(0),
           builder.getInt64(1), Order::Relaxed);

  Value *local = builder.CreateSub(cell, getValue(number, FirstCell));
  // Adding -0 changes no cell.
  Value *changes = builder.CreateICmpNE(bits, getBits(format.getSignBit()));
  branch(builder,
         builder.CreateAnd(changes, builder.CreateICmpULT(local, window)));
  Value *magnitude =
      builder.CreateAnd(bits, getBits(format.getMagnitudeMask()));
  Value *infinity = getBits(format.getInfinity());
  llvm::Instruction *special =
      branch(builder, builder.CreateICmpULT(magnitude, infinity));

  Value *scratch = getScratch(number, LimbPlanes);
  Value *limit = counts ? builder.getInt64(0) : getValue(number, DigitLimit);
  Value *limb = builder.CreateCall(split.front(), {bits, limit});
  flagLimb(builder, number, limb);
  Value *index = builder.CreateAdd(builder.CreateMul(limb, window), local);
  for (Function *part : split.drop_front()) {
    Value *digit = builder.CreateCall(part, {bits, limit});
    if (!counts && part == split.back())
      branch(builder, builder.CreateIsNotNull(digit));
    modify(AtomicRMWInst::Add, scratch, index, digit, site.order);
    index = builder.CreateAdd(index, window);
  }

  builder.SetInsertPoint(special);
  Value *which = builder.CreateSelect(builder.CreateICmpEQ(bits, infinity),
                                      builder.getInt32(PlusInfinity),
                                      builder.getInt32(MinusInfinity));
  which = builder.CreateSelect(builder.CreateICmpEQ(magnitude, infinity), which,
                               builder.getInt32(NaN));
  modify(AtomicRMWInst::Or, getScratch(number, Specials), local, which,
         site.order);
}

void KernelRewriter::replace(unsigned number, const Site &site,
                             ArrayRef<Function *> split) {
  unsigned width = limbs[number].getFormat().bits;
  Value *offset = offsets.getOffset(site.pointer);
  for (uint64_t lane : seq(countLanes(site))) {
    IRBuilder<> builder(site.instruction);
    Value *bits =
        toBits(builder, site.type->isVectorTy()
                            ? builder.CreateExtractElement(site.operand, lane)
                            : site.operand);
    if (site.kind == Kind::SubF)
      bits = builder.CreateXor(bits, APInt::getSignMask(width));
    add(builder, number, site,
        builder.CreateAdd(offset, builder.getInt64(lane * width / 8)), bits,
        split);
  }
  site.instruction->eraseFromParent();
}

ExactPlan KernelRewriter::run() {
  planLaunch();
  addArguments();
  for (auto [number, sum] : enumerate(sums)) {
    SmallVector<Function *> split = buildSplitters(stubs, limbs[number]);
    for (const Site &site : sum.sites)
      replace(number, site, split);
  }
  plan.kernel = kernel;
  return std::move(plan);
}

void ExactPlan::applyTo(Kernel &described) const {
  // A plan numbers the scratch buffers after the user's arguments, so only the
  // values need another source.
  size_t firstValue = described.parameters.size() - values.size();
  described.parameters.resize(firstValue - additions.scratch.size());
  for (Variant &variant : described.variants)
    for (auto [argument, value] :
         zip(drop_begin(variant.step.arguments, firstValue), values))
      argument.value = value;
  append_range(described.requirements, additions.requirements);
  described.scratch = additions.scratch;
  described.passes = additions.passes;
  described.after = additions.after;
  described.assertions = additions.assertions;
}

/// Gives the functions that hold a rounding atomic or call one that does.
static Functions findRounding(Module &module) {
  Functions functions;
  for (Function &function : module)
    if (any_of(instructions(function), roundsInOrder))
      functions.insert(&function);
  for (size_t next = 0; next < functions.size(); ++next)
    for (User *user : functions[next]->users())
      if (auto *call = dyn_cast<CallBase>(user))
        functions.insert(call->getFunction());
  return functions;
}

/// Inlines the helpers, and reports each rounding atomic that stays in one.
static LogicalResult bringIntoKernels(Module &module, const SiteIndex &index) {
  Functions rounding = findRounding(module), inlined;
  for (Function *kernel : getKernels(module))
    if (rounding.contains(kernel))
      inlined.insert_range(flatten(*kernel));
  eraseIfUnused(std::move(inlined));

  bool isValid = true;
  for (Function &function : module) {
    if (function.use_empty() || (function.hasKernelCallingConv() &&
                                 none_of(function.users(), IsaPred<CallBase>)))
      continue;
    for (llvm::Instruction &instruction : instructions(function)) {
      if (!roundsInOrder(instruction))
        continue;
      isValid = false;
      mlir::emitError(index.locate(instruction),
                      "this atomic cannot be made reproducible: its function "
                      "is recursive, too large to inline, or called through a "
                      "pointer");
    }
  }
  return success(isValid);
}

FailureOr<std::vector<ExactPlan>> gpuatomic::makeSumsExact(LLVMInput &input) {
  Module &module = input.getModule();
  FailureOr<SiteIndex> index = SiteIndex::build(input);
  if (failed(index) || failed(bringIntoKernels(module, *index)))
    return failure();

  Stubs stubs(input.session, module);
  std::vector<ExactPlan> plans;
  bool isValid = true;
  for (Function *kernel : getKernels(module)) {
    auto sums = findBufferSums(*kernel, *index, input);
    isValid &= succeeded(sums);
    if (isValid && !sums->empty())
      plans.push_back(
          KernelRewriter(input, stubs, *kernel, std::move(*sums)).run());
  }
  if (!isValid || (!plans.empty() && failed(stubs.link())))
    return failure();
  Splicer splicer;
  stubs.inlineAll(splicer);
  for (const ExactPlan &plan : plans)
    simplify(*plan.kernel);
  return plans;
}
