//===- Flatten.cpp - A kernel with its helpers in it ----------------------===//

#include "Compiler/LLVM/IR/Flatten.h"

#include "Compiler/LLVM/IR/BuiltIns.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using gpuatomic::Functions;

/// It also ends the inlining of a recursion.
constexpr unsigned maxInlinedInstructions = 8000;

Functions gpuatomic::flatten(Function &kernel) {
  SmallVector<CallBase *> calls;
  for (llvm::Instruction &instruction : instructions(kernel))
    if (auto *call = dyn_cast<CallBase>(&instruction))
      calls.push_back(call);

  Functions inlined;
  unsigned size = kernel.getInstructionCount();
  while (!calls.empty()) {
    CallBase *call = calls.pop_back_val();
    Function *callee = call->getCalledFunction();
    if (!callee || callee->isDeclaration() || callee->isInterposable() ||
        callee == &kernel || !isInlineViable(*callee).isSuccess())
      continue;
    size += callee->getInstructionCount();
    if (size > maxInlinedInstructions)
      break;
    // Inlining needs the place of the call, if the callee has places.
    if (!call->getDebugLoc() && callee->getSubprogram()) {
      if (!kernel.getSubprogram())
        continue;
      call->setDebugLoc(
          DILocation::get(kernel.getContext(), 0, 0, kernel.getSubprogram()));
    }
    InlineFunctionInfo info;
    if (!InlineFunction(*call, info, /*MergeAttributes=*/false, nullptr,
                        /*InsertLifetime=*/false)
             .isSuccess())
      continue;
    inlined.insert(callee);
    append_range(calls, info.InlinedCallSites);
  }
  callBuiltInVariables(kernel);
  simplify(kernel);
  return inlined;
}

void gpuatomic::forwardInsertedValues(Function &function) {
  for (llvm::Instruction &instruction : instructions(function))
    if (auto *part = dyn_cast<ExtractValueInst>(&instruction))
      if (Value *inserted = FindInsertedValue(part->getAggregateOperand(),
                                              part->getIndices()))
        part->replaceAllUsesWith(inserted);
}

void gpuatomic::simplify(Function &function) {
  removeUnreachableBlocks(function);
  forwardInsertedValues(function);
  FunctionAnalysisManager analyses;
  PassBuilder().registerFunctionAnalyses(analyses);
  FunctionPassManager passes;
  passes.addPass(SROAPass(SROAOptions::PreserveCFG));
  passes.addPass(EarlyCSEPass());
  passes.addPass(ADCEPass());
  passes.run(function, analyses);
}

Function *gpuatomic::cloneWithArguments(Function &function, const Twine &name,
                                        Type *result, ArrayRef<Type *> extra) {
  SmallVector<Type *> types(function.getFunctionType()->params());
  append_range(types, extra);
  Function *copy = Function::Create(FunctionType::get(result, types, false),
                                    GlobalValue::ExternalLinkage,
                                    function.getAddressSpace(), name);
  function.getParent()->getFunctionList().insert(function.getIterator(), copy);
  ValueToValueMapTy mapping;
  for (auto [from, to] : zip(function.args(), copy->args()))
    mapping[&from] = &to;
  SmallVector<ReturnInst *> returns;
  CloneFunctionInto(copy, &function, mapping,
                    CloneFunctionChangeType::LocalChangesOnly, returns);
  // These list the arguments of the original.
  for (StringRef kind :
       {"addr_space", "access_qual", "type", "base_type", "type_qual", "name"})
    copy->setMetadata(("kernel_arg_" + kind).str(), nullptr);
  return copy;
}

void gpuatomic::eraseIfUnused(Functions functions) {
  // Erasing one may leave another with no caller.
  while (functions.remove_if([](Function *function) {
    if (!function->isDiscardableIfUnused() || !function->use_empty())
      return false;
    function->eraseFromParent();
    return true;
  }))
    continue;
}
