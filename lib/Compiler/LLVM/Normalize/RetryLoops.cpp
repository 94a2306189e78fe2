//===- RetryLoops.cpp - Raises hand-written compare-exchange loops --------===//
//
// One way for such a loop to run is with no other thread in between. So the
// whole of that run may be made one atomic step, provided that it touches no
// other memory, writes the cell at most once, and ends.
//
//===----------------------------------------------------------------------===//

#include "Compiler/LLVM/Normalize/Normalize.h"

#include "Compiler/LLVM/IR/BuiltIns.h"
#include "Compiler/LLVM/IR/Flatten.h"
#include "Compiler/LLVM/IR/Splice.h"
#include "Compiler/LLVM/Normalize/UpdateFunction.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Regex.h"
#include "llvm/Transforms/Utils/LoopRotationUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace gpuatomic;

constexpr unsigned maxRegionBlocks = 32, maxRegionInstructions = 256;

static std::optional<Site> matchExchange(llvm::Instruction &instruction) {
  std::optional<Site> site = findSite(instruction);
  if (site && site->access == Request::Access::CompareExchange &&
      !site->isVolatile)
    return site;
  return std::nullopt;
}

static void replaceCall(llvm::Instruction &call, Value *result) {
  auto *callee = cast<Function>(cast<CallInst>(call).getCalledOperand());
  call.replaceAllUsesWith(result);
  call.eraseFromParent();
  if (callee->use_empty())
    callee->eraseFromParent();
}

/// Replaces a call by `cmpxchg`. Tells whether that leaves a variable for the
/// expected value, which can now be a register.
static bool spellAsInstruction(const Site &site, NoteReplacement note) {
  bool isIndirect = site.result == Site::Result::Succeeded;
  if (isIndirect && !isa<AllocaInst>(site.expected->stripPointerCasts()))
    return false;
  llvm::Instruction &call = *site.instruction;
  IRBuilder<> builder(&call);
  Value *variable = site.expected->stripPointerCasts();
  Value *expected =
      toBits(builder, isIndirect ? builder.CreateLoad(site.type, variable)
                                 : site.expected);
  AtomicCmpXchgInst *exchange = builder.CreateAtomicCmpXchg(
      site.pointer, expected, toBits(builder, site.operand), MaybeAlign(),
      getOrdering(site.order), getOrdering(site.failure),
      getSyncScope(call.getContext(), site.scope));
  Value *result =
      fromBits(builder, builder.CreateExtractValue(exchange, 0), site.type);
  if (isIndirect) {
    builder.CreateStore(result, variable);
    result = builder.CreateZExt(builder.CreateExtractValue(exchange, 1),
                                call.getType());
  }
  note(call, *exchange);
  replaceCall(call, result);
  return isIndirect;
}

static void spellLoadsAsInstructions(Function &function, NoteReplacement note) {
  for (llvm::Instruction &call : make_early_inc_range(instructions(function))) {
    std::optional<Site> site = findSite(call);
    if (!site || site->access != Request::Access::Load || !isa<CallInst>(call))
      continue;
    LoadInst *load = IRBuilder<>(&call).CreateAlignedLoad(
        site->type, site->pointer,
        Align(call.getDataLayout().getTypeStoreSize(site->type)));
    load->setAtomic(getOrdering(site->order),
                    getSyncScope(call.getContext(), site->scope));
    note(call, *load);
    replaceCall(call, load);
  }
}

/// `fmax` and `fmin` have a name in each language.
static void useMinMaxIntrinsics(Loop &loop) {
  static const Regex pattern(
      R"(^(__nv_|llvm\.nvvm\.|_Z4|_Z16__spirv_ocl_)f(max|min)(f?|\.[fd]|ff|dd|DhDh)$)");
  for (BasicBlock *block : loop.blocks()) {
    for (llvm::Instruction &instruction : make_early_inc_range(*block)) {
      auto *call = dyn_cast<CallInst>(&instruction);
      Function *callee = call ? call->getCalledFunction() : nullptr;
      SmallVector<StringRef, 4> parts;
      if (!callee || !callee->isDeclaration() || call->arg_size() != 2 ||
          !call->getType()->isFloatingPointTy() ||
          !pattern.match(callee->getName(), &parts))
        continue;
      call->replaceAllUsesWith(IRBuilder<>(call).CreateBinaryIntrinsic(
          parts[2] == "max" ? Intrinsic::maxnum : Intrinsic::minnum,
          call->getArgOperand(0), call->getArgOperand(1)));
      call->eraseFromParent();
    }
  }
}

/// Code makes such a load volatile to keep it in the loop. The cell is not a
/// device's register, since its exchange is not volatile.
static bool loadsCell(Value *value, AtomicCmpXchgInst &exchange) {
  auto *load = dyn_cast<LoadInst>(value);
  const DataLayout &layout = exchange.getDataLayout();
  return load && load->getType()->isSingleValueType() &&
         load->getPointerOperand()->stripPointerCasts() ==
             exchange.getPointerOperand()->stripPointerCasts() &&
         layout.getTypeSizeInBits(load->getType()) ==
             layout.getTypeSizeInBits(
                 exchange.getCompareOperand()->getType()) &&
         (!isStrongerThanMonotonic(load->getOrdering()) ||
          load->getSyncScopeID() == exchange.getSyncScopeID());
}

static bool onlyComputes(llvm::Instruction &instruction) {
  if (auto *call = dyn_cast<CallInst>(&instruction))
    return getBuiltIn(*call).kind == BuiltIn::Kind::Pure;
  if (instruction.isTerminator())
    return isa<BranchInst, SwitchInst>(instruction);
  return !instruction.mayReadOrWriteMemory() && !isa<AllocaInst>(instruction);
}

static bool touchesOnlyCell(const RetryRegion &region) {
  SmallVector<llvm::Instruction *> all = region.getInstructions();
  return all.size() <= maxRegionInstructions &&
         all_of(all, [&](llvm::Instruction *it) {
           return it == region.exchange || loadsCell(it, *region.exchange) ||
                  onlyComputes(*it);
         });
}

/// The compiler reads an operand again in each round, since the exchange may
/// have changed it. But an exchange that fails writes nothing.
static void hoistOperands(Loop &loop, AtomicCmpXchgInst &exchange) {
  bool changed = false;
  loop.makeLoopInvariant(exchange.getPointerOperand(), changed);
  if (isAcquireOrStronger(exchange.getMergedOrdering()))
    return;
  for (llvm::Instruction &instruction :
       make_early_inc_range(*loop.getHeader())) {
    auto *load = dyn_cast<LoadInst>(&instruction);
    if (load && load->isSimple() && !loadsCell(load, exchange) &&
        loop.makeLoopInvariant(load->getPointerOperand(), changed))
      load->moveBefore(loop.getLoopPreheader()->getTerminator()->getIterator());
    else if (instruction.mayWriteToMemory() &&
             !loadsCell(&instruction, exchange))
      return;
  }
}

static RetryRegion getLoopRegion(Loop &loop, AtomicCmpXchgInst &exchange) {
  RetryRegion region = {
      &loop, &exchange, {}, loop.getLoopPreheader()->getTerminator()};
  region.blocks.insert(loop.getLoopPreheader());
  region.blocks.insert_range(loop.blocks());
  return region;
}

/// The load that gives the loop its first guess.
static LoadInst *findFirstLoad(Loop &loop, AtomicCmpXchgInst &exchange) {
  for (PHINode &phi : loop.getHeader()->phis()) {
    Value *guess = phi.getIncomingValueForBlock(loop.getLoopPreheader());
    while (auto *cast = dyn_cast<BitCastInst>(guess))
      guess = cast->getOperand(0);
    if (loadsCell(guess, exchange))
      return cast<LoadInst>(guess);
  }
  return nullptr;
}

/// Widens `region` back to the first load, if all the blocks between are in the
/// same round of any loop around it.
static std::optional<RetryRegion> addFirstLoad(const RetryRegion &narrow,
                                               const LoopInfo &loops) {
  LoadInst *load = findFirstLoad(*narrow.loop, *narrow.exchange);
  if (!load)
    return std::nullopt;
  // The operand may be loaded later. The region starts after that.
  for (llvm::Instruction *next = load->getNextNode();
       !isStrongerThanMonotonic(load->getOrdering()) && !next->isTerminator() &&
       !next->mayHaveSideEffects() && !is_contained(next->operands(), load);
       next = load->getNextNode())
    load->moveAfter(next);

  RetryRegion region = {narrow.loop, narrow.exchange, {}, load};
  region.blocks.insert(load->getParent());
  region.blocks.insert(narrow.blocks.front());
  for (size_t next = 0; next < region.blocks.size(); ++next) {
    BasicBlock *block = region.blocks[next];
    if (next == maxRegionBlocks ||
        loops.getLoopFor(block) != narrow.loop->getParentLoop())
      return std::nullopt;
    if (next != 0)
      region.blocks.insert_range(predecessors(block));
  }
  region.blocks.insert_range(narrow.blocks);
  return touchesOnlyCell(region) ? std::optional(region) : std::nullopt;
}

/// Tells whether a thread can get past the loop without an attempt.
static bool hasGuard(const RetryRegion &region) {
  return any_of(region.blocks, [&](BasicBlock *block) {
    return !region.loop->contains(block) &&
           any_of(successors(block), [&](BasicBlock *next) {
             return !region.blocks.contains(next) ||
                    next == region.blocks.front();
           });
  });
}

/// Tells whether the loop may end on a first guess that a plain load gave, as
/// `while (value < guess)` does. The nearest cache serves such a load.
static bool hasGuardInside(const RetryRegion &region) {
  BasicBlock *header = region.loop->getHeader();
  LoadInst *load = findFirstLoad(*region.loop, *region.exchange);
  return load && load->isSimple() && region.loop->isLoopExiting(header) &&
         none_of(*header, [](llvm::Instruction &it) {
           return it.mayReadOrWriteMemory();
         });
}

static void moveGuardOut(Loop &loop, DominatorTree &dominators,
                         LoopInfo &loops) {
  Function &function = *loop.getHeader()->getParent();
  TargetTransformInfo costs(function.getDataLayout());
  AssumptionCache assumptions(function);
  formDedicatedExitBlocks(&loop, &dominators, &loops, nullptr, false);
  formLCSSA(loop, dominators, &loops, nullptr);
  LoopRotation(&loop, &loops, &costs, &assumptions, &dominators, nullptr,
               nullptr, function.getDataLayout(), /*RotationOnly=*/true,
               maxRegionInstructions, /*IsUtilMode=*/true);
}

static AtomicOrdering getOrdering(const RetryRegion &region) {
  AtomicOrdering ordering = region.exchange->getMergedOrdering();
  for (llvm::Instruction *instruction : region.getInstructions())
    if (auto *load = dyn_cast<LoadInst>(instruction))
      ordering = getMergedAtomicOrdering(ordering, load->getOrdering());
  return ordering;
}

/// Leaves the region to work out its own results from `old`, as in the run that
/// the update stands for.
static void replay(const RetryRegion &region, Value *old) {
  for (llvm::Instruction *access : region.getInstructions()) {
    if (!isa<LoadInst, AtomicCmpXchgInst>(access))
      continue;
    IRBuilder<> builder(access);
    if (access != region.exchange) {
      access->replaceAllUsesWith(fromBits(builder, old, access->getType()));
    } else {
      Value *expected = region.exchange->getCompareOperand();
      Value *held = fromBits(builder, old, expected->getType());
      Value *pair = builder.CreateInsertValue(
          PoisonValue::get(access->getType()), held, 0);
      access->replaceAllUsesWith(builder.CreateInsertValue(
          pair, builder.CreateICmpEQ(held, expected), 1));
    }
    access->eraseFromParent();
  }
  addStringMetadataToLoop(region.loop, "llvm.loop.mustprogress", 1);
}

static Value *getPointer(const RetryRegion &region) {
  auto *load = dyn_cast<LoadInst>(region.start);
  return load ? load->getPointerOperand()
              : region.exchange->getPointerOperand();
}

static llvm::Instruction *createUpdate(IRBuilder<> &builder,
                                       const RetryRegion &region, Scope scope,
                                       Function &update,
                                       ArrayRef<Value *> captures) {
  Type *type = update.getReturnType();
  SmallVector<Value *> arguments = {
      getPointer(region), builder.getInt32(unsigned(scope)),
      builder.getInt32(unsigned(readOrder(getOrdering(region)))), &update};
  append_range(arguments, captures);
  return builder.CreateCall(
      update.getParent()->getOrInsertFunction(
          (updatePrefix + Twine(type->getIntegerBitWidth())).str(),
          FunctionType::get(type, /*isVarArg=*/true)),
      arguments);
}

static llvm::Instruction *
createModify(IRBuilder<> &builder, const RetryRegion &region,
             std::pair<AtomicRMWInst::BinOp, Type *> form, Function &update,
             ArrayRef<Value *> captures) {
  auto [operation, type] = form;
  SmallVector<Value *> arguments = {
      Constant::getNullValue(update.getReturnType())};
  append_range(arguments, captures);
  CallInst *operand = builder.CreateCall(&update, arguments);
  AtomicRMWInst *modify = builder.CreateAtomicRMW(
      operation, getPointer(region), fromBits(builder, operand, type),
      region.exchange->getAlign(), getOrdering(region),
      region.exchange->getSyncScopeID());
  bool adds =
      operation == AtomicRMWInst::FAdd || operation == AtomicRMWInst::FSub;
  if (adds && !type->isVectorTy() &&
      update.getDenormalMode(type->getFltSemantics()) ==
          DenormalMode::getIEEE())
    modify->setMetadata(subnormalsKind, MDNode::get(update.getContext(), {}));
  inlineCall(*operand);
  update.eraseFromParent();
  return modify;
}

static bool isMinOrMax(AtomicRMWInst::BinOp operation) {
  StringRef name = AtomicRMWInst::getOperationName(operation);
  return name.contains("min") || name.contains("max");
}

static bool raise(const RetryRegion &region, Scope scope,
                  NoteReplacement note) {
  std::optional<UpdateFunction> update = buildUpdateFunction(region);
  if (!update)
    return false;
  auto form = reduceToOperand(*update->function);
  // A guard saves atomics. It is given up only for one that can be combined.
  bool combines = form && isMinOrMax(form->first) &&
                  getOrdering(region) == AtomicOrdering::Monotonic;
  if ((!combines && hasGuard(region)) || (!form && hasGuardInside(region))) {
    update->function->eraseFromParent();
    return false;
  }
  IRBuilder<> builder(region.start);
  builder.SetCurrentDebugLocation(region.exchange->getDebugLoc());
  SmallVector<Value *> captures = map_to_vector(
      update->captures, [&](Value *value) { return toBits(builder, value); });
  llvm::Instruction *atomic =
      form ? createModify(builder, region, *form, *update->function, captures)
           : createUpdate(builder, region, scope, *update->function, captures);
  note(*region.exchange, *atomic);
  replay(region, toBits(builder, atomic));
  return true;
}

static bool raise(AtomicCmpXchgInst &exchange, Scope scope,
                  DominatorTree &dominators, LoopInfo &loops,
                  NoteReplacement note) {
  Loop &loop = *loops.getLoopFor(exchange.getParent());
  if (!loop.isInnermost() || loop.getNumBlocks() > maxRegionBlocks ||
      (!loop.getLoopPreheader() &&
       !InsertPreheaderForLoop(&loop, &dominators, &loops, nullptr, false)))
    return false;
  useMinMaxIntrinsics(loop);
  bool writesElsewhere = any_of(loop.blocks(), [&](BasicBlock *block) {
    return any_of(*block, [&](llvm::Instruction &it) {
      return &it != &exchange && !isa<LoadInst>(it) && !onlyComputes(it);
    });
  });
  if (writesElsewhere)
    return false;
  hoistOperands(loop, exchange);
  RetryRegion narrow = getLoopRegion(loop, exchange);
  if (!loop.isLoopInvariant(exchange.getPointerOperand()) ||
      !touchesOnlyCell(narrow))
    return false;
  std::optional<RetryRegion> wide = addFirstLoad(narrow, loops);
  if (wide && raise(*wide, scope, note))
    return true;
  if (hasGuardInside(narrow))
    moveGuardOut(loop, dominators, loops);
  return raise(getLoopRegion(loop, exchange), scope, note);
}

static SmallVector<Site> findExchanges(Function &function) {
  SmallVector<Site> sites;
  for (llvm::Instruction &instruction : instructions(function))
    if (std::optional<Site> site = matchExchange(instruction))
      sites.push_back(*site);
  return sites;
}

bool gpuatomic::raiseRetryLoops(Function &function, NoteReplacement note) {
  SmallVector<llvm::Instruction *> exchanges = map_to_vector(
      findExchanges(function), [](const Site &it) { return it.instruction; });
  if (exchanges.empty())
    return false;
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  spellLoadsAsInstructions(function, note);
  bool hasVariables = false;
  for (llvm::Instruction *exchange : exchanges)
    if (isa<CallInst>(exchange) && loops.getLoopFor(exchange->getParent()))
      hasVariables |= spellAsInstruction(*matchExchange(*exchange), note);
  if (hasVariables) {
    simplify(function);
    dominators.recalculate(function);
    loops = LoopInfo(dominators);
  }

  bool hasRaised = false;
  for (const Site &site : findExchanges(function))
    if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(site.instruction);
        exchange && loops.getLoopFor(exchange->getParent()))
      hasRaised |= raise(*exchange, site.scope, dominators, loops, note);
  return hasRaised;
}
