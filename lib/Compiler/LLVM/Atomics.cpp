//===- Atomics.cpp - Makes a module's atomics legal -----------------------===//

#include "Compiler/LLVM/Atomics.h"

#include "Compiler/LLVM/Stubs.h"
#include "Compiler/LLVM/Workarounds.h"
#include "Conversion/LLVMToGPUAtomic/Raise.h"
#include "Transforms/Explain.h"
#include "gpuatomic/Transforms/Passes.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/ValueHandle.h"

using namespace mlir;
using namespace gpuatomic;

namespace {
struct RaisedSite {
  Site site;
  /// Lives until the stubs are lowered.
  func::FuncOp stub;
  std::string name;
  /// They follow a value that is the result of another site.
  llvm::WeakTrackingVH pointer, operand, expected;
};
} // namespace

static FailureOr<std::vector<RaisedSite>> raiseAll(LLVMInput &input,
                                                   Stubs &stubs) {
  std::vector<RaisedSite> raised;
  OpBuilder builder = stubs.getBuilder();
  bool isValid = true;
  for (llvm::Function &function : input.getModule()) {
    for (llvm::Instruction &instruction : llvm::instructions(function)) {
      std::optional<Site> site;
      if (llvm::Error error = matchSite(instruction).moveInto(site)) {
        emitError(input.locate(instruction), llvm::toString(std::move(error)));
        isValid = false;
      }
      if (!site)
        continue;
      std::string name = stubs.createName();
      raised.push_back({*site,
                        raise(builder, input.locate(instruction), name, *site),
                        name, site->pointer, site->operand, site->expected});
    }
  }
  if (!isValid)
    return failure();
  return raised;
}

static std::vector<Explanation> explainAll(Session &session,
                                           ArrayRef<RaisedSite> raised) {
  std::vector<Explanation> all;
  std::set<std::pair<const void *, std::string>> seen;
  for (const RaisedSite &each : raised) {
    func::FuncOp stub = each.stub;
    for (Explanation &explanation :
         explain(stub, session.target, session.options.optimize,
                 session.options.explain)) {
      explanation.function = cast<NameLoc>(stub.getLoc()).getName().str();
      if (seen.insert({stub.getLoc().getAsOpaquePointer(), explanation.message})
              .second)
        all.push_back(std::move(explanation));
    }
  }
  return all;
}

static bool accessesWord(func::FuncOp stub) {
  return stub
      .walk([](AccessOp op) {
        return op.getView() == View::Word ? WalkResult::interrupt()
                                          : WalkResult::advance();
      })
      .wasInterrupted();
}

static void spliceAll(llvm::Module &module,
                      MutableArrayRef<RaisedSite> raised) {
  llvm::SmallSetVector<llvm::Function *, 8> builtIns, changed;
  // From the end, so that splitting a long block moves little each time.
  for (RaisedSite &each : llvm::reverse(raised)) {
    Site &site = each.site;
    if (auto *call = dyn_cast<llvm::CallInst>(site.instruction))
      builtIns.insert(cast<llvm::Function>(call->getCalledOperand()));
    changed.insert(site.instruction->getFunction());
    site.pointer = each.pointer;
    site.operand = each.operand;
    site.expected = each.expected;
    splice(site, *module.getFunction(each.name));
  }
  for (llvm::Function *builtIn : builtIns)
    if (builtIn->use_empty())
      builtIn->eraseFromParent();
  if (module.getTargetTriple().isNVPTX())
    return;
  llvm::for_each(llvm::make_pointee_range(changed), foldCastPairs);
  llvm::for_each(llvm::make_pointee_range(changed), pinCellTypes);
}

FailureOr<std::vector<Explanation>>
gpuatomic::legalizeAtomics(LLVMInput &input, WordReach &words) {
  Session &session = input.session;
  const CompileOptions &options = session.options;
  Stubs stubs(session, input.getModule());
  FailureOr<std::vector<RaisedSite>> raised = raiseAll(input, stubs);
  if (failed(raised) || failed(verify(stubs.getModule())))
    return failure();
  if (raised->empty())
    return std::vector<Explanation>();

  if (failed(session.run(stubs.getModule(), [&](OpPassManager &pm) {
        pm.addPass(createAssumePass({options.reassociate, options.assumeRelaxed,
                                     options.reproducible}));
        CheckSupportPassOptions check;
        check.requireNative = options.requireNative;
        pm.addPass(createCheckSupportPass(check));
      })))
    return failure();
  std::vector<Explanation> explanations = explainAll(session, *raised);

  if (failed(session.run(stubs.getModule(), [&](OpPassManager &pm) {
        if (options.optimize)
          pm.addPass(createAggregateSubgroupsPass());
        pm.addPass(createLegalizePass());
      })))
    return failure();
  for (const RaisedSite &each : *raised)
    if (accessesWord(each.stub))
      words.add(each.site.pointer);

  if (failed(stubs.link()))
    return failure();
  spliceAll(input.getModule(), *raised);
  return explanations;
}
