//===- Uniformity.cpp - How values differ between threads -----------------===//

#include "Compiler/LLVM/IR/Uniformity.h"

#include "Compiler/LLVM/IR/BuiltIns.h"
#include "Compiler/LLVM/IR/Origins.h"
#include "Compiler/LLVM/IR/Parameters.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using gpuatomic::BuiltIn;
using gpuatomic::StrideEstimate;
using gpuatomic::Uniformity;

using Call = BuiltIn::Kind;

static BuiltIn getCalledBuiltIn(Instruction &instruction) {
  auto *call = dyn_cast<CallBase>(&instruction);
  return call ? gpuatomic::getBuiltIn(*call) : BuiltIn();
}

Uniformity::Uniformity(Function &function, const LoopInfo &loops)
    : loops(loops) {
  for (Argument &argument : function.args()) {
    if (argument.hasByValAttr() && isOnlyLoaded(argument))
      unchanged.insert(&argument);
    Facts &facts = known[&argument];
    facts.readsMore = !isKernel(function) ||
                      (argument.hasByValAttr() && !isUnchanged(&argument));
    if (facts.readsMore)
      facts.estimate = StrideEstimate::unknown();
  }
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function))
    for (llvm::Instruction &instruction : *block)
      if (!instruction.getType()->isVoidTy()) {
        Facts facts = compute(instruction);
        known[&instruction] = facts;
      }
}

Uniformity::Facts Uniformity::get(Value *value) const {
  Facts facts = known.lookup(value);
  auto *constant = dyn_cast<ConstantInt>(value);
  if (constant && constant->getBitWidth() <= 64)
    facts.estimate = StrideEstimate::ofConstant(constant->getSExtValue());
  return facts;
}

bool Uniformity::canRecompute(llvm::Instruction &instruction) const {
  if (isa<CallBase>(instruction)) {
    BuiltIn builtIn = getCalledBuiltIn(instruction);
    return builtIn.isLaunchQuery() ||
           (builtIn.kind == Call::Pure &&
            isSafeToSpeculativelyExecute(&instruction));
  }
  if (!isa<LoadInst>(instruction))
    return isSafeToSpeculativelyExecute(&instruction);
  std::optional<ArgumentField> field = getReadField(&instruction);
  return field && isUnchanged(field->argument);
}

Uniformity::Facts Uniformity::compute(llvm::Instruction &instruction) const {
  Facts facts;
  facts.estimate = guess(instruction);
  if (!canRecompute(instruction)) {
    facts.readsMore = true;
    facts.changesIn = loops.getLoopFor(instruction.getParent());
    return facts;
  }
  Call kind = getCalledBuiltIn(instruction).kind;
  facts.readsThread = kind == Call::ThreadId || kind == Call::GlobalId;
  facts.readsWorkgroup = kind == Call::WorkgroupId || kind == Call::GlobalId;
  for (Value *operand : instruction.operands()) {
    Facts input = get(operand);
    facts.readsThread |= input.readsThread;
    facts.readsWorkgroup |= input.readsWorkgroup;
    facts.readsMore |= input.readsMore;
    // What a finished loop has left changes with the loops around that one.
    const Loop *loop = input.changesIn;
    while (loop && !loop->contains(&instruction))
      loop = loop->getParentLoop();
    if (loop && (!facts.changesIn || facts.changesIn->contains(loop)))
      facts.changesIn = loop;
  }
  return facts;
}

bool Uniformity::isSameInWorkgroup(Value *value) const {
  return !get(value).readsMore && !get(value).readsThread;
}

bool Uniformity::isSameAcrossWorkgroups(Value *value) const {
  return !get(value).readsMore && !get(value).readsWorkgroup;
}

bool Uniformity::isInvariant(Value *value, const Loop *loop) const {
  const Loop *changesIn = get(value).changesIn;
  return !changesIn || !loop->contains(changesIn);
}

StrideEstimate Uniformity::estimateStride(Value *value) const {
  return get(value).estimate;
}

/// A counter keeps the estimate that it starts with.
StrideEstimate Uniformity::guessPhi(PHINode &phi) const {
  StrideEstimate mixed, start;
  unsigned starts = 0;
  bool counts = false;
  for (Value *incoming : phi.incoming_values()) {
    if (!isa<llvm::Instruction>(incoming) || known.contains(incoming)) {
      start = estimateStride(incoming);
      mixed = mixed.mix(start);
      ++starts;
    } else if (match(incoming, m_c_Add(m_Specific(&phi), m_Value())) ||
               match(incoming, m_PtrAdd(m_Specific(&phi), m_Value()))) {
      counts = true;
    } else {
      return StrideEstimate::unknown();
    }
  }
  // A loop that is unrolled leaves its counter to another, through a phi.
  if (starts > 1 &&
      all_of(phi.incoming_values(),
             [&](Value *incoming) {
               StrideEstimate each = estimateStride(incoming);
               return !known.contains(incoming) || each.hasStride(start.stride);
             }) &&
      start.isDistinct()) {
    mixed.kind = StrideEstimate::Kind::Known;
    mixed.stride = start.stride;
  }
  if (starts == 1)
    mixed = start.add({});
  return counts ? mixed.count() : mixed;
}

StrideEstimate Uniformity::guessAddress(GetElementPtrInst &address) const {
  StrideEstimate sum = estimateStride(address.getPointerOperand());
  for (auto it = gep_type_begin(address); it != gep_type_end(address); ++it)
    if (it.isSequential())
      sum =
          sum.add(estimateStride(it.getOperand())
                      .multiply(StrideEstimate::ofConstant(
                          it.getSequentialElementStride(address.getDataLayout())
                              .getKnownMinValue())));
  return sum;
}

StrideEstimate Uniformity::guess(llvm::Instruction &instruction) const {
  if (auto *phi = dyn_cast<PHINode>(&instruction))
    return guessPhi(*phi);
  if (auto *address = dyn_cast<GetElementPtrInst>(&instruction))
    return guessAddress(*address);
  if (auto *load = dyn_cast<LoadInst>(&instruction))
    return estimateStride(load->getPointerOperand())
        .load(getMemories(load->getPointerOperand(), *load->getModule())
                  .isWorkgroup());
  if (isa<AllocaInst>(instruction) || instruction.isAtomic())
    return StrideEstimate::unknown();
  if (isa<CallBase>(instruction)) {
    BuiltIn builtIn = getCalledBuiltIn(instruction);
    bool isThread =
        builtIn.kind == Call::ThreadId || builtIn.kind == Call::GlobalId;
    StrideEstimate id =
        builtIn.kind == Call::LaneId || (isThread && builtIn.dimension == 0U)
            ? StrideEstimate::ofIndex()
            : StrideEstimate();
    id.followsThread = isThread || builtIn.kind == Call::LaneId;
    id.followsGrid = id.followsPlace =
        builtIn.kind == Call::GlobalId || builtIn.kind == Call::WorkgroupId;
    if (builtIn.isLaunchQuery() || builtIn.kind == Call::LaneId)
      return id;
    if (builtIn.kind != Call::Pure && builtIn.kind != Call::AccessesOperands)
      return StrideEstimate::unknown();
  }

  Value *a, *b;
  uint64_t bits;
  auto of = [&](Value *value) { return estimateStride(value); };
  auto power = [&] {
    return StrideEstimate::ofConstant(int64_t(1)
                                      << std::min<uint64_t>(bits, 62));
  };
  if (isa<TruncInst, ZExtInst, SExtInst, AddrSpaceCastInst, PtrToIntInst,
          IntToPtrInst, FreezeInst>(instruction))
    return of(instruction.getOperand(0));
  if (match(&instruction, m_AddLike(m_Value(a), m_Value(b))))
    return of(a).add(of(b));
  if (match(&instruction, m_Sub(m_Value(a), m_Value(b))))
    return of(a).subtract(of(b));
  if (match(&instruction, m_Mul(m_Value(a), m_Value(b))))
    return of(a).multiply(of(b));
  if (match(&instruction, m_Shl(m_Value(a), m_ConstantInt(bits))))
    return of(a).multiply(power());
  if (match(&instruction, m_Shr(m_Value(a), m_ConstantInt(bits))))
    return of(a).divide(power());
  if (match(&instruction, m_IDiv(m_Value(a), m_Value(b))))
    return of(a).divide(of(b));
  if (match(&instruction, m_IRem(m_Value(a), m_Value(b))))
    return of(a).remainder(of(b));
  // A mask of 32 bits or more stands for a cast.
  if (match(&instruction, m_And(m_Value(a), m_ConstantInt(bits))) &&
      isMask_64(bits))
    return bits >= UINT32_MAX
               ? of(a)
               : of(a).remainder(StrideEstimate::ofConstant(bits + 1));
  StrideEstimate mixed;
  for (Value *operand : instruction.operands())
    mixed = mixed.mix(of(operand));
  return mixed;
}

bool Uniformity::selectsOneLane(Value *condition, bool truth) const {
  SmallVector<Value *> pending = {condition};
  for (unsigned steps = 0; steps < 16 && !pending.empty(); ++steps) {
    Value *test = pending.pop_back_val(), *a, *b;
    if (truth ? match(test, m_LogicalAnd(m_Value(a), m_Value(b)))
              : match(test, m_LogicalOr(m_Value(a), m_Value(b)))) {
      pending.append({a, b});
      continue;
    }
    if (!match(test,
               m_SpecificICmp(truth ? ICmpInst::ICMP_EQ : ICmpInst::ICMP_NE,
                              m_Value(a), m_Value(b))))
      continue;
    // `x == 0 && y == 0` becomes `(x | y) == 0`.
    Value *x = a, *y = a;
    if (match(b, m_Zero()) && !match(a, m_Or(m_Value(x), m_Value(y))))
      x = y = a;
    for (Value *part : {x, y})
      if (estimateStride(part).subtract(estimateStride(b)).isDistinct())
        return true;
  }
  return false;
}

static Value *copyChain(Value *value, Instruction *place,
                        function_ref<bool(Instruction *)> mustCopy,
                        DenseMap<Value *, Value *> &done) {
  if (Value *known = done.lookup(value))
    return known;
  auto *original = dyn_cast<Instruction>(value);
  if (!original || !mustCopy(original))
    return value;
  Instruction *copy = original->clone();
  for (Use &operand : copy->operands())
    operand.set(copyChain(operand, place, mustCopy, done));
  // What held under the original's guards need not hold here.
  copy->dropUBImplyingAttrsAndMetadata();
  copy->dropPoisonGeneratingAnnotations();
  copy->insertBefore(place->getIterator());
  return done[value] = copy;
}

Value *gpuatomic::recompute(Value *value, llvm::Instruction *place,
                            function_ref<bool(llvm::Instruction *)> mustCopy) {
  DenseMap<Value *, Value *> done;
  return copyChain(value, place, mustCopy, done);
}

Value *gpuatomic::recompute(Value *value, llvm::Instruction *place,
                            DenseMap<Value *, Value *> &known) {
  return copyChain(
      value, place, [](llvm::Instruction *) { return true; }, known);
}
