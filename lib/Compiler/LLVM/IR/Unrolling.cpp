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

/// 0 for a loop that loads nothing, or holds a call that loads cannot pass.
static unsigned getRoundSize(const Loop &loop) {
  unsigned size = 0;
  bool loads = false;
  for (BasicBlock *block : loop.blocks()) {
    for (Instruction &instruction : *block) {
      if (instruction.isVolatile() ||
          (isa<CallBase>(instruction) && instruction.mayHaveSideEffects()))
        return 0;
      loads |= isa<LoadInst>(instruction);
      size += !isa<PHINode, CastInst, GetElementPtrInst>(instruction);
    }
  }
  return loads ? size : 0;
}

namespace {
/// Asks for the unrolling, as a pragma does.
struct ChooseLoops : PassInfoMixin<ChooseLoops> {
  PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses) {
    auto &evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
    for (Loop *loop :
         analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
      unsigned size = loop->isInnermost() ? getRoundSize(*loop) : 0;
      uint64_t rounds = evolution.getSmallConstantTripCount(loop);
      // clang forbids more unrolling where it has done a part of it, in the
      // same
      // words as a pragma. So a loop of fixed rounds is unrolled regardless.
      if (size == 0 ||
          (rounds == 0
               ? size > maxRoundSize ||
                     hasUnrollTransformation(loop) != TM_Unspecified ||
                     !evolution.hasLoopInvariantBackedgeTakenCount(loop) ||
                     findOptionMDForLoop(loop,
                                         "llvm.loop.unroll.runtime.disable")
               : rounds * size > maxUnrolledSize))
        continue;
      loop->setLoopID(makePostTransformationMetadata(
          function.getContext(), loop->getLoopID(), {"llvm.loop.unroll."}, {}));
      addStringMetadataToLoop(loop, "llvm.loop.unroll.count",
                              rounds == 0 ? roundsInFlight : rounds);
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
