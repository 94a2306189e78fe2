//===- Unrolling.cpp - Unrolls the loops that nvcc would ------------------===//

#include "Compiler/LLVM/IR/Unrolling.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/LoopUnrollPass.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

/// In instructions: a loop that is unrolled whole, and one round of another.
constexpr unsigned maxUnrolledSize = 512, maxRoundSize = 48;
constexpr unsigned roundsInFlight = 4;
/// A round with so many loads has been unrolled already, or needs no more.
constexpr unsigned enoughLoads = 8;
/// The rounds that unrolling by eight may leave over.
constexpr unsigned mostLeftOver = 7;

static unsigned countLoads(const Loop &loop) {
  unsigned loads = 0;
  for (BasicBlock *block : loop.blocks())
    loads += count_if(*block, IsaPred<LoadInst>);
  return loads;
}

/// 0 for a loop that loads nothing, or holds a call that loads cannot pass.
static unsigned getRoundSize(const Loop &loop) {
  unsigned size = 0;
  for (BasicBlock *block : loop.blocks()) {
    for (Instruction &instruction : *block) {
      if (instruction.isVolatile() ||
          (isa<CallBase>(instruction) && instruction.mayHaveSideEffects()))
        return 0;
      size += !isa<PHINode, CastInst, GetElementPtrInst>(instruction);
    }
  }
  return countLoads(loop) != 0 ? size : 0;
}

/// Tells whether `loop` runs the atomics that clang's unrolling of another loop
/// by eight left over. A short loop spends all its rounds here.
static bool isLongRemainder(const Loop &loop, ScalarEvolution &evolution) {
  unsigned size = 0;
  bool writes = false;
  for (BasicBlock *block : loop.blocks()) {
    size += block->size();
    writes |= any_of(*block, [](Instruction &it) {
      auto *call = dyn_cast<CallBase>(&it);
      return isa<AtomicRMWInst>(it) ||
             (call && call->isInlineAsm() && it.mayWriteToMemory());
    });
  }
  return writes && size <= maxRoundSize && loop.isInnermost() &&
         evolution.getSmallConstantTripCount(&loop) == 0 &&
         evolution.getSmallConstantMaxTripCount(&loop) == mostLeftOver;
}

/// How many rounds of `loop` should become one, or 0.
static unsigned chooseCount(Loop &loop, ScalarEvolution &evolution) {
  if (isLongRemainder(loop, evolution))
    return mostLeftOver;
  unsigned size = loop.isInnermost() ? getRoundSize(loop) : 0;
  if (size == 0)
    return 0;
  // clang forbids more unrolling where it has done a part of it, in the same
  // words as a pragma. So a loop of fixed rounds is unrolled regardless.
  if (uint64_t rounds = evolution.getSmallConstantTripCount(&loop))
    return rounds * size <= maxUnrolledSize ? rounds : 0;
  bool isFree = hasUnrollTransformation(&loop) == TM_Unspecified &&
                !findOptionMDForLoop(&loop, "llvm.loop.unroll.runtime.disable");
  bool gains = size <= maxRoundSize && countLoads(loop) < enoughLoads &&
               evolution.hasLoopInvariantBackedgeTakenCount(&loop);
  return isFree && gains ? roundsInFlight : 0;
}

namespace {
/// Asks for the unrolling, as a pragma does.
struct ChooseLoops : PassInfoMixin<ChooseLoops> {
  PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses) {
    auto &evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
    for (Loop *loop :
         analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
      unsigned count = chooseCount(*loop, evolution);
      if (count == 0)
        continue;
      loop->setLoopID(makePostTransformationMetadata(
          function.getContext(), loop->getLoopID(), {"llvm.loop.unroll."}, {}));
      addStringMetadataToLoop(loop, "llvm.loop.unroll.count", count);
    }
    return PreservedAnalyses::all();
  }
};
} // namespace

FunctionPassManager gpuatomic::buildUnrolling() {
  FunctionPassManager passes;
  passes.addPass(LoopSimplifyPass());
  passes.addPass(ChooseLoops());
  passes.addPass(LoopUnrollPass(LoopUnrollOptions(2, /*OnlyWhenForced=*/true)));
  passes.addPass(InstCombinePass());
  passes.addPass(EarlyCSEPass());
  passes.addPass(SimplifyCFGPass());
  return passes;
}
