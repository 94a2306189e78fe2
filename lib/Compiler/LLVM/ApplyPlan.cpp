//===- ApplyPlan.cpp - Carries a plan out on LLVM IR ----------------------===//

#include "Compiler/LLVM/ApplyPlan.h"

#include "Compiler/LLVM/IR/Flatten.h"
#include "Compiler/LLVM/IR/Uniformity.h"
#include "Compiler/LLVM/Raise.h"
#include "Target/Backend.h"
#include "Transforms/Contention/Combining.h"
#include "Transforms/Contention/Partial.h"
#include "mlir/IR/Matchers.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace mlir;
using namespace gpuatomic;

namespace {
/// A variable that takes a loop's updates of one cell.
class LoopRegister {
public:
  LoopRegister(llvm::Function &function, ArrayRef<CalledSite> sites,
               Stubs &stubs);

  /// Replaces the site's call by one that updates the variable.
  void take(const CalledSite &site);
  /// Brings the variable to the cell wherever `loop` is left, and gives the
  /// site that does so.
  CalledSite drain(llvm::Loop &loop);

private:
  Stubs &stubs;
  CalledSite first;
  Partial partial;
  OpBuilder builder;
  Emitter emit;
  Type bits;
  llvm::AllocaInst *variable;
  llvm::Function *getIdentity;
};
} // namespace

static ModifyOp getModify(const CalledSite &site) {
  return cast<ModifyOp>(getAtomic(site.stub));
}

LoopRegister::LoopRegister(llvm::Function &function, ArrayRef<CalledSite> sites,
                           Stubs &stubs)
    : stubs(stubs), first(sites.front()),
      partial(llvm::map_to_vector(sites, getModify)),
      builder(&stubs.session.context), emit(builder, first.stub.getLoc()),
      bits(emit.getInt(getStorageBits(partial.getType()))) {
  func::FuncOp identity = stubs.create(builder, emit.loc, {}, bits);
  emit.create<func::ReturnOp>(emit.toBits(partial.getIdentity(emit)));
  getIdentity = stubs.declare(identity);

  llvm::IRBuilder<> entry(&function.front(), function.front().begin());
  variable = entry.CreateAlloca(getIdentity->getReturnType());
  entry.SetInsertPointPastAllocas(&function);
  entry.CreateStore(entry.CreateCall(getIdentity), variable);
}

void LoopRegister::take(const CalledSite &site) {
  func::FuncOp own = site.stub;
  ModifyOp op = getModify(site);
  func::FuncOp update = stubs.create(
      builder, own.getLoc(), {bits, own.getArgument(1).getType()}, bits);
  Value operand = partial.getOperand(
      emit, op.getKind(), emit.fromBits(update.getArgument(1), op.getType()));
  Value total = emit.fromBits(update.getArgument(0), partial.getType());
  emit.create<func::ReturnOp>(
      emit.toBits(partial.combine(emit, total, operand)));

  auto *call = cast<llvm::CallInst>(stubs.declare(own)->user_back());
  llvm::IRBuilder<> here(call);
  llvm::Value *held = here.CreateLoad(variable->getAllocatedType(), variable);
  here.CreateStore(
      here.CreateCall(stubs.declare(update), {held, call->getArgOperand(1)}),
      variable);
  call->eraseFromParent();
}

CalledSite LoopRegister::drain(llvm::Loop &loop) {
  func::FuncOp stub = stubs.create(
      builder, emit.loc, {first.stub.getArgument(0).getType(), bits}, {});
  stub->setDiscardableAttrs(first.stub->getDiscardableAttrDictionary());
  partial.flush(emit, emit.fromBits(stub.getArgument(1), partial.getType()),
                [&] {
                  Cell cell = Cell::of(getModify(first));
                  cell.base = stub.getArgument(0);
                  return cell;
                });
  emit.create<func::ReturnOp>();

  SmallVector<llvm::BasicBlock *> exits;
  loop.getUniqueExitBlocks(exits);
  for (llvm::BasicBlock *exit : exits) {
    llvm::Instruction *place = &*exit->getFirstInsertionPt();
    llvm::Value *pointer =
        recompute(first.pointer, place,
                  [&](llvm::Instruction *it) { return loop.contains(it); });
    llvm::IRBuilder<> here(place);
    llvm::Value *held = here.CreateLoad(variable->getAllocatedType(), variable);
    here.CreateCall(stubs.declare(stub), {pointer, held});
    here.CreateStore(here.CreateCall(getIdentity), variable);
  }
  return {stub, first.pointer};
}

/// Afterwards a leader's site is the update after its loop, and the other sites
/// of its register have no stub.
static bool moveToRegisters(llvm::Function &function,
                            const LLVMSummary &summary, const KernelPlan &plan,
                            MutableArrayRef<CalledSite> sites, Stubs &stubs) {
  llvm::MapVector<unsigned, SmallVector<CalledSite>> registers;
  for (auto [site, own] : llvm::zip(sites, plan.sites))
    if (own.loop)
      registers[own.leader].push_back(std::exchange(site, {}));
  if (registers.empty())
    return false;

  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  for (const auto &[leader, group] : registers) {
    llvm::Loop *loop =
        loops.getLoopFor(summary.loopHeaders[*plan.sites[leader].loop]);
    llvm::formDedicatedExitBlocks(loop, &dominators, &loops, nullptr,
                                  /*PreserveLCSSA=*/false);
    LoopRegister total(function, group, stubs);
    for (const CalledSite &site : group)
      total.take(site);
    sites[leader] = total.drain(*loop);
  }
  return true;
}

Stitch gpuatomic::applyPlan(llvm::Function &function,
                            const LLVMSummary &summary, const KernelPlan &plan,
                            SmallVector<CalledSite> sites, Stubs &stubs) {
  Stitch stitch;
  bool hasTickets = llvm::any_of(
      plan.sites, [](const SitePlan &site) { return site.isTicket; });
  if (moveToRegisters(function, summary, plan, sites, stubs) || hasTickets ||
      !plan.batches.empty())
    stitch = [] {};
  issueTogether(summary, plan, sites, stubs);
  if (plan.privatizes())
    stitch = addDriver(function, summary, plan, sites, stubs);
  const Target &target = stubs.session.target;
  for (auto [site, own] : llvm::zip(sites, plan.sites))
    if (site.stub)
      issueAlone(getModify(site), own, target);

  // The function may now have barriers and memory of its own, and more
  // registers. It may also reach a cell through a copy of its address.
  if (plan.privatizes() || hasTickets || !plan.batches.empty()) {
    function.removeFnAttr(llvm::Attribute::Memory);
    function.removeFnAttr(llvm::Attribute::NoSync);
    function.setConvergent();
  }
  StringRef bound = getBackend(target).threadBoundAttribute;
  if ((plan.privatizes() || plan.needsThreadBound) && !bound.empty() &&
      !summary.maxThreads)
    function.addFnAttr(bound, std::to_string(target.maxWorkgroupSize));
  return stitch;
}
