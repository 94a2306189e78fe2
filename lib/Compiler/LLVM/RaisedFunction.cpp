//===- RaisedFunction.cpp - A function's atomics, as stubs ----------------===//

#include "Compiler/LLVM/RaisedFunction.h"

#include "Analysis/Combining.h"
#include "Analysis/Fences.h"
#include "Analysis/Waits.h"
#include "Compiler/LLVM/Raise.h"
#include "Compiler/NVPTX.h"
#include "Transforms/Prepare/Assume.h"
#include "llvm/IR/InstIterator.h"

using namespace mlir;
using namespace gpuatomic;

/// Another back end writes the PTX that the front end asked for, which may be
/// too old for the wide vector atomics.
static bool mayAddVectors(const llvm::Function &function,
                          const Session &session) {
  return session.options.emit != OutputKind::LLVM ||
         getPTXVersion(function) >= 81;
}

static DescribedSite describe(const RaisedSite &raised,
                              const Session &session) {
  const Target &target = session.target;
  Operation *op = getAtomic(raised.stub);
  DescribedSite described;
  described.site = &raised.site;
  described.isOrdered = Request::of(op).order != Order::Relaxed;
  if (auto modify = dyn_cast<ModifyOp>(op))
    described.update = getUpdateTraits(modify, target);
  if (described.update &&
      !mayAddVectors(*raised.site.instruction->getFunction(), session))
    described.update->packingWidth = 1;
  described.canReadFirst =
      isa<CompareExchangeOp>(op) && canReadFirst(cast<AccessOp>(op), target);
  return described;
}

RaisedFunction::RaisedFunction(llvm::Function &function,
                               const llvm::Function &original,
                               const SiteIndex &index, Stubs &stubs)
    : stubs(stubs) {
  const CompileOptions &options = stubs.session.options;
  bool mayRunFence = index.mayRunFence(original);
  for (llvm::Instruction &instruction : llvm::instructions(function)) {
    std::optional<Site> site;
    if (llvm::Error error = matchSite(instruction).moveInto(site))
      errors.push_back(
          {index.locate(instruction), llvm::toString(std::move(error))});
    if (!site)
      continue;
    func::FuncOp stub = raise(stubs, index.locate(instruction), *site);
    assume(stub, {options.reassociate, options.assumeRelaxed});
    if (mayRunFence)
      stub->setAttr(fencedAttrName, UnitAttr::get(stub.getContext()));
    sites.push_back(
        {*site, stub, site->pointer, site->operand, site->expected});
  }
  if (sites.empty())
    return;

  DenseMap<llvm::Instruction *, DescribedSite> described;
  DenseMap<llvm::Instruction *, unsigned> positions;
  for (auto [position, raised] : llvm::enumerate(sites)) {
    described[raised.site.instruction] = describe(raised, stubs.session);
    positions[raised.site.instruction] = position;
  }
  summary = summarize(function, described, mayRunFence,
                      mayRunFence || index.mayWait(original));
  summary.argumentsAreDisjoint = options.assumeDisjoint;
  if (!summary.mayWait)
    for (RaisedSite &raised : sites)
      raised.stub->setAttr(waitlessAttrName,
                           UnitAttr::get(raised.stub.getContext()));
  for (llvm::Instruction *instruction : summary.siteInstructions)
    summarized.push_back(positions[instruction]);
  for (llvm::Instruction *instruction : summary.exchangeInstructions)
    exchanges.push_back(positions[instruction]);
}

SmallVector<CalledSite> RaisedFunction::callStubs(Splicer &splicer) {
  SmallVector<llvm::CallInst *> calls;
  for (RaisedSite &raised : sites) {
    Site &site = raised.site;
    site.pointer = raised.pointer;
    site.operand = raised.operand;
    site.expected = raised.expected;
    calls.push_back(splicer.call(site, *stubs.declare(raised.stub)));
  }
  return llvm::map_to_vector(summarized, [&](unsigned position) {
    return CalledSite{sites[position].stub, calls[position]->getArgOperand(0)};
  });
}

void RaisedFunction::eraseStubs() {
  for (RaisedSite &raised : sites)
    raised.stub.erase();
}
