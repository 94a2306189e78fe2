//===- Normalize.cpp - Atomics as people write them -----------------------===//

#include "Compiler/LLVM/Normalize/Normalize.h"

#include "Compiler/LLVM/IR/Origins.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/InstSimplifyPass.h"
#include "llvm/Transforms/Scalar/LoopDeletion.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"

using namespace llvm;
using namespace gpuatomic;

static std::optional<Space> getTestedSpace(const IntrinsicInst &test) {
  switch (test.getIntrinsicID()) {
  case Intrinsic::nvvm_isspacep_global:
    return Space::Global;
  case Intrinsic::nvvm_isspacep_local:
    return Space::Private;
  default:
    return std::nullopt;
  }
}

/// Libraries put such tests before their inline PTX. The branch that cannot run
/// would count as another access to the cell.
static void foldSpaceTests(Function &function) {
  for (llvm::Instruction &instruction : instructions(function)) {
    auto *test = dyn_cast<IntrinsicInst>(&instruction);
    std::optional<Space> space = test ? getTestedSpace(*test) : std::nullopt;
    if (!space)
      continue;
    SpaceSet spaces = getSpaces(test->getArgOperand(0), *function.getParent());
    if (spaces == *space || !spaces.contains(*space))
      test->replaceAllUsesWith(
          ConstantInt::getBool(test->getType(), spaces == *space));
  }
}

/// Removes what a rewrite has left idle, so that an old value that nothing
/// needs has no use.
static void cleanUp(Function &function) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassBuilder builder;
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  FunctionPassManager passes;
  for (int round = 0; round < 2; ++round) {
    passes.addPass(InstSimplifyPass());
    passes.addPass(EarlyCSEPass());
    passes.addPass(SimplifyCFGPass());
  }
  passes.addPass(createFunctionToLoopPassAdaptor(LoopDeletionPass()));
  passes.addPass(ADCEPass());
  passes.addPass(InstSimplifyPass());
  passes.addPass(SimplifyCFGPass());
  passes.run(function, functions);
}

/// Tells whether `site` is a vector atomic that the target does by element.
static bool hasVectorInstruction(const Site &site, const Target &target) {
  using Operation = gpuatomic::Instruction::Operation;
  auto *type = dyn_cast<FixedVectorType>(site.type);
  bool adds = site.kind == Kind::AddF || site.kind == Kind::SubF;
  if (!type || !isa<AtomicRMWInst>(site.instruction) ||
      type->getElementType()->isDoubleTy() ||
      (!adds && site.kind != Kind::MinNumF && site.kind != Kind::MaxNumF))
    return false;
  Type *element = type->getElementType();
  Scalar scalar = element->isFloatTy()  ? Scalar::F32
                  : element->isHalfTy() ? Scalar::F16
                                        : Scalar::BF16;
  return target.has({adds ? Operation::Add : Operation::MinMax, scalar,
                     Memory::Global, type->getNumElements()});
}

/// LLVM's vector atomics are atomic as a whole. Only an atomic that reads or
/// replaces more than one element can see one of them half done.
static void markElementwise(Module &module, const Target &target) {
  SmallVector<llvm::Instruction *> vectors;
  uint64_t widest = 0;
  for (Function &function : module) {
    for (llvm::Instruction &instruction : instructions(function)) {
      Site site = findSite(instruction).value_or(Site());
      if (!site.type || site.isElementwise)
        continue;
      bool isBlind = site.access == Request::Access::Modify &&
                     site.kind != Kind::Assign && instruction.use_empty();
      if (!isBlind)
        widest = std::max<uint64_t>(
            widest, module.getDataLayout().getTypeSizeInBits(site.type));
      else if (site.order == Order::Relaxed && !site.isVolatile &&
               hasVectorInstruction(site, target))
        vectors.push_back(&instruction);
    }
  }
  for (llvm::Instruction *vector : vectors)
    if (widest <= vector->getType()->getScalarSizeInBits())
      vector->setMetadata(elementwiseKind,
                          MDNode::get(module.getContext(), {}));
}

void gpuatomic::normalizeAtomics(Module &module, const Target &target,
                                 NoteReplacement note) {
  // Declarations and steps come and go meanwhile.
  for (Function *function :
       filter_to_vector(make_pointer_range(module),
                        [](Function *it) { return !it->isDeclaration(); })) {
    specializeLibraryCalls(*function, note);
    if (target.api == Api::CUDA && raiseInlinePTX(*function, note)) {
      foldSpaceTests(*function);
      cleanUp(*function);
    }
    if (raiseRetryLoops(*function, note))
      cleanUp(*function);
  }
  markElementwise(module, target);
  for (Function &function : make_early_inc_range(module)) {
    StringRef name = function.getName();
    if (function.isDeclaration() && function.use_empty() &&
        (name.starts_with(hiddenPrefix) || name.starts_with("__atomic_")))
      function.eraseFromParent();
  }
}
