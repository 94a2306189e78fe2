//===- Batches.cpp - Batches and tickets in LLVM IR -----------------------===//

#include "Compiler/LLVM/ApplyPlan.h"

#include "Compiler/LLVM/IR/Reconvergence.h"
#include "Compiler/LLVM/IR/Uniformity.h"
#include "Compiler/LLVM/Raise.h"
#include "Transforms/Contention/Batches.h"
#include "Transforms/Contention/Butterfly.h"
#include "Transforms/Contention/Tickets.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace mlir;
using namespace gpuatomic;

using Integers = SmallVector<llvm::Value *>;

namespace {
/// The code that idle threads may run too, as `reconverge` takes it.
struct Span {
  llvm::Instruction *isActive, *last;
};

/// Replaces the calls of several sites by code at the last of them.
class JointSites {
public:
  JointSites(SmallVector<CalledSite> sites, Stubs &stubs);

  void issue(const BatchPlan &plan, const Integers &key);
  Span tryButterfly(const BatchPlan &plan, const Integers &key);
  Span drawTicket(Combining how);

private:
  /// Calls a new stub, whose result `build` gives.
  llvm::Value *compute(const Integers &arguments, Type result,
                       function_ref<Value(Emitter &, ValueRange)> build);
  /// Calls a new stub that has the sites' atomics, for `rewrite` to replace.
  llvm::CallInst *
  callJointly(const Integers &leading,
              function_ref<void(ArrayRef<ModifyOp>, ValueRange)> rewrite);
  /// Gives the sites the addresses that they would have if `key` were `words`.
  void readdress(const Integers &key, const Integers &words);
  Integers toWords(const Integers &key);
  SmallVector<Type> getTypes(const Integers &values);
  void eraseCalls();
  llvm::Instruction *addMarker() {
    return cast<llvm::Instruction>(here.CreateFreeze(here.getTrue()));
  }

  SmallVector<CalledSite> sites;
  SmallVector<llvm::CallInst *> calls;
  Integers pointers;
  Stubs &stubs;
  const Target &target;
  llvm::IRBuilder<> here;
  OpBuilder builder;
};
} // namespace

JointSites::JointSites(SmallVector<CalledSite> given, Stubs &stubs)
    : sites(std::move(given)),
      calls(llvm::map_to_vector(sites,
                                [&](const CalledSite &site) {
                                  return cast<llvm::CallInst>(
                                      stubs.declare(site.stub)->user_back());
                                })),
      stubs(stubs), target(stubs.session.target), here(calls.back()),
      builder(&stubs.session.context) {
  for (llvm::CallInst *call : calls)
    pointers.push_back(call->getArgOperand(0));
}

Integers JointSites::toWords(const Integers &key) {
  return llvm::map_to_vector(
      key, [&](llvm::Value *part) { return toBits(here, part); });
}

SmallVector<Type> JointSites::getTypes(const Integers &values) {
  return llvm::map_to_vector(values, [&](llvm::Value *value) -> Type {
    return builder.getIntegerType(value->getType()->getIntegerBitWidth());
  });
}

void JointSites::eraseCalls() {
  for (llvm::CallInst *call : calls)
    call->eraseFromParent();
}

llvm::Value *
JointSites::compute(const Integers &arguments, Type result,
                    function_ref<Value(Emitter &, ValueRange)> build) {
  Emitter emit(builder, sites.back().stub.getLoc());
  func::FuncOp stub =
      stubs.create(builder, emit.loc, getTypes(arguments), result);
  emit.create<func::ReturnOp>(build(emit, stub.getArguments()));
  return here.CreateCall(stubs.declare(stub), arguments);
}

llvm::CallInst *JointSites::callJointly(
    const Integers &leading,
    function_ref<void(ArrayRef<ModifyOp>, ValueRange)> rewrite) {
  Integers arguments = leading;
  SmallVector<Type> types = getTypes(leading);
  for (auto [site, call, pointer] : llvm::zip(sites, calls, pointers)) {
    llvm::append_range(types, site.stub.getArgumentTypes());
    arguments.append({pointer, call->getArgOperand(1)});
  }
  func::FuncOp last = sites.back().stub;
  func::FuncOp stub =
      stubs.create(builder, last.getLoc(), types, last.getResultTypes());
  stub->setDiscardableAttrs(last->getDiscardableAttrDictionary());

  IRMapping mapping;
  SmallVector<ModifyOp> ops;
  for (auto [i, site] : llvm::enumerate(sites)) {
    mapping.map(site.stub.getArguments(),
                stub.getArguments().slice(leading.size() + 2 * i, 2));
    for (Operation &op : site.stub.front().without_terminator())
      builder.clone(op, mapping);
    ops.push_back(cast<ModifyOp>(mapping.lookup(getAtomic(site.stub))));
  }
  builder.clone(last.front().back(), mapping);
  rewrite(ops, stub.getArguments().take_front(leading.size()));
  return here.CreateCall(stubs.declare(stub), arguments);
}

void JointSites::readdress(const Integers &key, const Integers &words) {
  DenseMap<llvm::Value *, llvm::Value *> known;
  for (auto [value, word] : llvm::zip(key, words))
    known[value] = fromBits(here, word, value->getType());
  for (auto [pointer, call] : llvm::zip(pointers, calls))
    pointer = recompute(call->getArgOperand(0), &*here.GetInsertPoint(), known);
}

void JointSites::issue(const BatchPlan &plan, const Integers &key) {
  callJointly(toWords(key), [&](ArrayRef<ModifyOp> ops, ValueRange words) {
    issueBatch(ops, words, plan, target);
  });
  eraseCalls();
}

Span JointSites::tryButterfly(const BatchPlan &plan, const Integers &key) {
  Integers words = toWords(key);
  llvm::Instruction *isActive = addMarker();
  Integers arguments = {isActive};
  llvm::append_range(arguments, words);
  llvm::Value *leader = compute(
      arguments, builder.getI32Type(), [&](Emitter &emit, ValueRange in) {
        return findLeader(emit, in.front(), in.drop_front(), target);
      });
  llvm::Instruction *butterfly, *otherwise;
  llvm::SplitBlockAndInsertIfThenElse(here.CreateIsNotNeg(leader),
                                      calls.back()->getIterator(), &butterfly,
                                      &otherwise);

  here.SetInsertPoint(butterfly);
  readdress(key, !plan.reconverges
                     ? words
                     : llvm::map_to_vector(words, [&](llvm::Value *word) {
                         return compute(
                             {word, leader}, getTypes({word}).front(),
                             [&](Emitter &emit, ValueRange in) {
                               return broadcast(emit, in[0], in[1], target);
                             });
                       }));
  callJointly({isActive}, [&](ArrayRef<ModifyOp> ops, ValueRange in) {
    issueByButterfly(ops, in.front(), plan, target);
  });

  here.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(
      isActive, otherwise->getIterator(), /*Unreachable=*/false));
  readdress(key, words);
  callJointly(words, [&](ArrayRef<ModifyOp> ops, ValueRange in) {
    issueBatch(ops, in, plan, target);
  });
  here.SetInsertPoint(calls.back());
  Span span = {isActive, addMarker()};
  eraseCalls();
  return span;
}

Span JointSites::drawTicket(Combining how) {
  llvm::Instruction *isActive = addMarker();
  calls.back()->replaceAllUsesWith(
      callJointly({isActive}, [&](ArrayRef<ModifyOp> ops, ValueRange in) {
        drawForWorkgroup(ops.front(), in.front(), how, target);
      }));
  Span span = {isActive, addMarker()};
  eraseCalls();
  return span;
}

void gpuatomic::issueTogether(const LLVMSummary &summary,
                              const KernelPlan &plan,
                              MutableArrayRef<CalledSite> sites, Stubs &stubs) {
  // Reconverging hides how values were computed, so all are left until last.
  SmallVector<Span> reconvergences;
  for (const BatchPlan &batch : plan.batches) {
    JointSites joint(llvm::map_to_vector(batch.sites,
                                         [&](unsigned site) {
                                           return std::exchange(sites[site],
                                                                {});
                                         }),
                     stubs);
    Integers key =
        llvm::map_to_vector(batch.key, [&](unsigned input) -> llvm::Value * {
          return summary.addressInputValues[input];
        });
    if (!batch.triesButterfly)
      joint.issue(batch, key);
    else if (Span span = joint.tryButterfly(batch, key); batch.reconverges)
      reconvergences.push_back(span);
  }
  for (auto [site, own] : llvm::zip(sites, plan.sites))
    if (own.isTicket)
      reconvergences.push_back(JointSites({std::exchange(site, {})}, stubs)
                                   .drawTicket(own.combining));
  for (auto [isActive, last] : reconvergences)
    reconverge(*isActive, *last);
}
