//===- Divergence.cpp - The blocks that threads may skip ------------------===//

#include "Compiler/LLVM/IR/BuiltIns.h"
#include "Compiler/LLVM/IR/Parameters.h"
#include "Compiler/LLVM/IR/Uniformity.h"
#include "llvm/Analysis/CycleAnalysis.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/TargetTransformInfoImpl.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/PassInstrumentation.h"

using namespace llvm;
using gpuatomic::BuiltIn;

static bool differsInWorkgroup(const Value *value) {
  using Kind = BuiltIn::Kind;
  if (const auto *argument = dyn_cast<Argument>(value))
    return argument->hasByValAttr() && !gpuatomic::isOnlyLoaded(*argument);
  if (const auto *call = dyn_cast<CallBase>(value))
    return !is_contained({Kind::Pure, Kind::AccessesOperands, Kind::WorkgroupId,
                          Kind::WorkgroupSize, Kind::GridSize, Kind::GlobalSize,
                          Kind::GlobalOffset},
                         gpuatomic::getBuiltIn(*call).kind);
  const auto *instruction = dyn_cast<Instruction>(value);
  return instruction && (isa<AllocaInst>(instruction) ||
                         instruction->isAtomic() || instruction->isVolatile());
}

namespace {
/// Makes LLVM's uniformity analysis ask about a workgroup. The back ends' own
/// answers are about a subgroup, and take every call to differ.
struct WorkgroupUniformity
    : TargetTransformInfoImplCRTPBase<WorkgroupUniformity> {
  explicit WorkgroupUniformity(const DataLayout &layout)
      : TargetTransformInfoImplCRTPBase(layout) {}

  bool hasBranchDivergence(const Function *) const override { return true; }
  InstructionUniformity
  getInstructionUniformity(const Value *value) const override {
    return differsInWorkgroup(value) ? InstructionUniformity::NeverUniform
                                     : InstructionUniformity::Default;
  }
};
} // namespace

DenseSet<const BasicBlock *> gpuatomic::findDivergentBlocks(Function &kernel) {
  FunctionAnalysisManager analyses;
  analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return DominatorTreeAnalysis(); });
  analyses.registerPass([] { return CycleAnalysis(); });
  analyses.registerPass([] {
    return TargetIRAnalysis([](const Function &function) {
      return TargetTransformInfo(
          std::make_unique<WorkgroupUniformity>(function.getDataLayout()));
    });
  });
  UniformityInfo uniformity = UniformityInfoAnalysis().run(kernel, analyses);
  PostDominatorTree joins(kernel);

  DenseSet<const BasicBlock *> divergent;
  // A branch inside a divergent region rejoins no later than the region does.
  for (BasicBlock &branch : kernel) {
    if (divergent.contains(&branch) ||
        !uniformity.hasDivergentTerminator(branch))
      continue;
    const BasicBlock *join = joins.getNode(&branch)->getIDom()->getBlock();
    SmallPtrSet<const BasicBlock *, 16> seen = {join};
    SmallVector<const BasicBlock *> pending(successors(&branch));
    while (!pending.empty()) {
      const BasicBlock *block = pending.pop_back_val();
      if (!seen.insert(block).second)
        continue;
      divergent.insert(block);
      append_range(pending, successors(block));
    }
  }
  return divergent;
}
