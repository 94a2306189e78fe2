//===- Reconvergence.cpp - Leads idle threads past code -------------------===//

#include "Compiler/LLVM/IR/Reconvergence.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;

using Blocks = SmallSetVector<BasicBlock *, 16>;

bool gpuatomic::canReconvergeIn(const Function &function) {
  return all_of(instructions(function), [](const Instruction &it) {
    if (const auto *alloca = dyn_cast<AllocaInst>(&it))
      return alloca->isStaticAlloca();
    if (it.isTerminator())
      return isa<BranchInst, SwitchInst, ReturnInst, UnreachableInst>(it);
    // No phi can carry these.
    return !it.getType()->isTokenTy() && !it.getType()->isTargetExtTy();
  });
}

/// The blocks from which a thread may yet come to `last` in the same round.
static Blocks findApproach(BasicBlock *last, const Loop *loop,
                           const DominatorTree &dominators) {
  Blocks approach;
  approach.insert(last);
  for (size_t next = 0; next < approach.size(); ++next)
    if (!loop || approach[next] != loop->getHeader())
      for (BasicBlock *from : predecessors(approach[next]))
        if (dominators.isReachableFromEntry(from))
          approach.insert(from);
  return approach;
}

/// The edges on which a thread turns away, but for those that leave the loop.
static SmallSetVector<std::pair<BasicBlock *, BasicBlock *>, 4>
findTurns(const Blocks &approach, const Loop *loop) {
  SmallSetVector<std::pair<BasicBlock *, BasicBlock *>, 4> turns;
  for (BasicBlock *from : drop_begin(approach))
    for (BasicBlock *to : successors(from))
      if (!loop ? !approach.contains(to)
                : to == loop->getHeader() ||
                      (loop->contains(to) && !approach.contains(to)))
        turns.insert({from, to});
  return turns;
}

/// It is not poison, since idle lanes compute with it. LLVM's SPIR-V back end
/// gives an undefined pointer the wrong type.
static Constant *getNothing(Type *type) {
  return type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy()
             ? UndefValue::get(type)
             : Constant::getNullValue(type);
}

/// A value of the approach no longer dominates what follows the join. A
/// thread that has not computed it has no use for it.
static void carryValues(Function &function, const Blocks &approach,
                        BasicBlock *join) {
  DominatorTree dominators(function);
  for (BasicBlock *block : approach) {
    for (Instruction &value : *block) {
      auto cut = to_vector(
          make_filter_range(make_pointer_range(value.uses()), [&](Use *use) {
            return !dominators.dominates(&value, *use);
          }));
      if (cut.empty())
        continue;
      PHINode *phi = PHINode::Create(value.getType(), 2, "", join->begin());
      for (BasicBlock *from : predecessors(join))
        phi->addIncoming(dominators.dominates(block, from)
                             ? cast<Value>(&value)
                             : getNothing(value.getType()),
                         from);
      SSAUpdater updater;
      updater.Initialize(value.getType(), "");
      updater.AddAvailableValue(block, &value);
      updater.AddAvailableValue(join, phi);
      for (Use *use : cut)
        updater.RewriteUseAfterInsertions(*use);
    }
  }
}

namespace {
/// A way through the join: the block that leads to it, and the one that
/// follows.
struct Way {
  BasicBlock *in, *out;
};
} // namespace

/// Where ways lead on to one block, its phis choose their values at the join
/// already. Otherwise the values of each way would be alive all through it.
static void chooseEarly(ArrayRef<Way> ways, BasicBlock *join,
                        const DominatorTree &original) {
  Blocks destinations;
  for (const Way &way : drop_begin(ways))
    destinations.insert(way.out->getSingleSuccessor());
  for (BasicBlock *destination : destinations) {
    for (PHINode &phi : destination->phis()) {
      PHINode *early = PHINode::Create(phi.getType(), 2, "", join->begin());
      for (auto [in, out] : ways) {
        Value *value = out->getSingleSuccessor() == destination
                           ? phi.getIncomingValueForBlock(out)
                           : nullptr;
        auto *computed = dyn_cast_if_present<Instruction>(value);
        BasicBlock *from =
            in == ways.front().in ? in : in->getUniquePredecessor();
        if (computed && !original.dominates(computed->getParent(), from))
          value = nullptr;
        early->addIncoming(value ? value : getNothing(phi.getType()), in);
        if (value)
          phi.setIncomingValueForBlock(out, early);
      }
    }
  }
}

/// Moves the arithmetic at the start of `rest` to the end of `before`, if it
/// needs nothing from between them. A frozen constant marks the next join.
static void hoistArithmetic(BasicBlock *rest, BasicBlock *before,
                            const DominatorTree &dominators) {
  for (Instruction &it : make_early_inc_range(*rest))
    if (isSafeToSpeculativelyExecute(&it) && !it.mayReadFromMemory() &&
        !(isa<FreezeInst>(it) && isa<Constant>(it.getOperand(0))) &&
        all_of(it.operands(), [&](Value *operand) {
          return dominators.dominates(operand, before->getTerminator());
        }))
      it.moveBefore(before->getTerminator()->getIterator());
}

void gpuatomic::reconverge(Instruction &isActive, Instruction &last) {
  Function &function = *last.getFunction();
  BasicBlock *before = isActive.getParent();
  BasicBlock *join = before->splitBasicBlock(&isActive);
  BasicBlock *rest = last.getParent()->splitBasicBlock(last.getNextNode());
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  const Loop *loop = loops.getLoopFor(before);
  Blocks approach = findApproach(before, loop, dominators);
  auto turns = findTurns(approach, loop);
  if (turns.empty())
    return;

  hoistArithmetic(rest, before, dominators);
  IRBuilder<> builder(&isActive);
  PHINode *way = builder.CreatePHI(builder.getInt32Ty(), turns.size() + 1);
  way->addIncoming(builder.getInt32(0), before);
  isActive.replaceAllUsesWith(builder.CreateIsNull(way));
  last.getParent()->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(last.getParent());
  SwitchInst *onward = builder.CreateSwitch(way, rest);
  SmallVector<Way> ways = {{before, rest}};
  for (auto [from, to] : turns) {
    BasicBlock *resume = SplitBlockPredecessors(to, from, "");
    auto *detour =
        BasicBlock::Create(function.getContext(), "", &function, join);
    BranchInst::Create(join, detour);
    from->getTerminator()->replaceSuccessorWith(resume, detour);
    ConstantInt *number = builder.getInt32(way->getNumIncomingValues());
    way->addIncoming(number, detour);
    onward->addCase(number, resume);
    ways.push_back({detour, resume});
  }
  chooseEarly(ways, join, dominators);
  carryValues(function, approach, join);
}
