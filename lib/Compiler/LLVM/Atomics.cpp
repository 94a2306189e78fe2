//===- Atomics.cpp - Makes a module's atomics legal -----------------------===//

#include "Compiler/LLVM/Atomics.h"

#include "Compiler/LLVM/Stubs.h"
#include "Compiler/LLVM/Workarounds.h"
#include "Conversion/LLVMToGPUAtomic/Origins.h"
#include "Conversion/LLVMToGPUAtomic/Raise.h"
#include "Transforms/Explain.h"
#include "gpuatomic/Transforms/Passes.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/IR/InlineAsm.h"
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

/// Tells whether `instruction` is one of NVIDIA's fences, as `__threadfence`
/// gives, which are left as they are.
static bool isVendorFence(llvm::Instruction &instruction) {
  auto *call = dyn_cast<llvm::CallBase>(&instruction);
  if (!call)
    return false;
  llvm::Value *callee = call->getCalledOperand();
  auto *assembly = dyn_cast<llvm::InlineAsm>(callee);
  StringRef text = assembly ? assembly->getAsmString() : callee->getName();
  return (assembly || text.starts_with("llvm.nvvm.")) &&
         (text.contains("membar") || text.contains("fence"));
}

/// The functions whose threads may run a fence, by the rule of `Fences`.
static DenseSet<llvm::Function *> findFenced(llvm::Module &module,
                                             ArrayRef<Site> sites) {
  DenseSet<llvm::Function *> fenced;
  for (const Site &site : sites)
    if (site.access == Request::Access::Fence && site.order != Order::Relaxed)
      fenced.insert(site.instruction->getFunction());
  for (llvm::Function &function : module)
    if (llvm::any_of(llvm::instructions(function), isVendorFence))
      fenced.insert(&function);
  if (fenced.empty())
    return fenced;

  auto callsHelper = [](llvm::Instruction &instruction) {
    auto *call = dyn_cast<llvm::CallBase>(&instruction);
    llvm::Function *callee = call ? call->getCalledFunction() : nullptr;
    return callee ? !callee->isDeclaration() : call && call->isIndirectCall();
  };
  for (llvm::Function &function : module)
    if (!isKernel(function) ||
        llvm::any_of(llvm::instructions(function), callsHelper))
      fenced.insert(&function);
  return fenced;
}

static FailureOr<std::vector<Site>> findSites(LLVMInput &input) {
  std::vector<Site> sites;
  bool isValid = true;
  for (llvm::Function &function : input.getModule()) {
    for (llvm::Instruction &instruction : llvm::instructions(function)) {
      std::optional<Site> site;
      if (llvm::Error error = matchSite(instruction).moveInto(site)) {
        emitError(input.locate(instruction), llvm::toString(std::move(error)));
        isValid = false;
      }
      if (site)
        sites.push_back(*site);
    }
  }
  if (!isValid)
    return failure();
  return sites;
}

static FailureOr<std::vector<RaisedSite>> raiseAll(LLVMInput &input,
                                                   Stubs &stubs) {
  FailureOr<std::vector<Site>> sites = findSites(input);
  if (failed(sites))
    return failure();
  DenseSet<llvm::Function *> fenced = findFenced(input.getModule(), *sites);
  std::vector<RaisedSite> raised;
  OpBuilder builder = stubs.getBuilder();
  for (const Site &site : *sites) {
    std::string name = stubs.createName();
    func::FuncOp stub =
        raise(builder, input.locate(*site.instruction), name, site,
              fenced.contains(site.instruction->getFunction()));
    raised.push_back(
        {site, stub, name, site.pointer, site.operand, site.expected});
  }
  return raised;
}

static std::vector<Explanation> explainAll(Session &session,
                                           const Fences &fences,
                                           ArrayRef<RaisedSite> raised) {
  std::vector<Explanation> all;
  std::set<std::pair<const void *, std::string>> seen;
  for (const RaisedSite &each : raised) {
    func::FuncOp stub = each.stub;
    for (Explanation &explanation :
         explain(stub, session.target, fences, session.options.optimize,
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
  std::vector<Explanation> explanations =
      explainAll(session, Fences(stubs.getModule()), *raised);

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
