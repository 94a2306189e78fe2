//===- ApplyBatches.cpp - Batches and tickets in MLIR ---------------------===//

#include "Transforms/Contention/ApplyPlan.h"

#include "Transforms/Contention/Batches.h"
#include "Transforms/Contention/Butterfly.h"
#include "Transforms/Contention/CellWords.h"
#include "Transforms/Contention/Partial.h"
#include "Transforms/Contention/Reconvergence.h"
#include "Transforms/Contention/Tickets.h"
#include "gpuatomic/Analysis/Spaces.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace gpuatomic;

static Emitter::Values toWords(Emitter &emit, ValueRange key) {
  return llvm::map_to_vector<4>(key, [&](Value value) {
    if (!value.getType().isIntOrIndex())
      value = emit.create<AddressOp>(value, ValueRange());
    return emit.toBits(value);
  });
}

static Value fromWord(Emitter &emit, Value word, Value model) {
  Type type = model.getType();
  return type.isIntOrIndex() ? emit.resize(word, type)
                             : buildPointer(emit, word, type,
                                            getSpaces(model) == Space::Global);
}

/// Copies `ops`, with the addresses that they would have if `key` were `words`.
static SmallVector<ModifyOp> copyWithKey(Emitter &emit, ArrayRef<ModifyOp> ops,
                                         ValueRange key, ValueRange words) {
  IRMapping mapping;
  for (auto [value, word] : llvm::zip(key, words))
    mapping.map(value, fromWord(emit, word, value));
  return llvm::map_to_vector(ops, [&](ModifyOp op) {
    Cell cell = recompute(emit, Cell::of(op),
                          op->getParentOfType<FunctionOpInterface>(), mapping);
    auto copy = cast<ModifyOp>(emit.builder.clone(*op));
    copy.getBaseMutable().assign(cell.base);
    copy.getIndicesMutable().assign(cell.indices);
    return copy;
  });
}

/// Replaces `ops` by the ops that it gives. The first of those is a placeholder
/// for whether the lane is active.
static SmallVector<Operation *> tryButterfly(ArrayRef<ModifyOp> ops,
                                             ValueRange key,
                                             const BatchPlan &plan,
                                             const Target &target) {
  OpBuilder builder(ops.back());
  Emitter emit(builder, ops.back()->getLoc());
  Emitter::Values words = toWords(emit, key);
  Value always = emit.boolean(true);
  auto flag = emit.create<UnrealizedConversionCastOp>(always.getType(), always);
  Value isActive = flag.getResult(0);
  Value leader = findLeader(emit, isActive, words, target);
  auto butterfly = [&] {
    auto shared = llvm::map_to_vector(words, [&](Value word) {
      return plan.reconverges ? broadcast(emit, word, leader, target) : word;
    });
    issueByButterfly(copyWithKey(emit, ops, key, shared), isActive, plan,
                     target);
  };
  emit.ifThen(emit.ltSigned(-1, leader), butterfly, [&] {
    emit.ifThen(isActive, [&] {
      issueBatch(copyWithKey(emit, ops, key, words), words, plan, target);
    });
  });
  auto built = llvm::to_vector(llvm::make_pointer_range(
      llvm::make_range(flag->getIterator(), ops.back()->getIterator())));
  for (ModifyOp op : ops)
    op.erase();
  return built;
}

void gpuatomic::issueTogether(const FunctionSummary &summary,
                              const KernelPlan &plan,
                              MutableArrayRef<ModifyOp> sites,
                              const Target &target) {
  // Reconverging hides how values were computed, so all are left until last.
  SmallVector<std::pair<SmallVector<Operation *>, bool>> butterflies;
  for (const BatchPlan &batch : plan.batches) {
    auto ops = llvm::map_to_vector(batch.sites, [&](unsigned site) {
      return std::exchange(sites[site], nullptr);
    });
    auto key = llvm::map_to_vector(batch.key, [&](unsigned input) {
      return summary.addressInputValues[input];
    });
    if (batch.triesButterfly) {
      butterflies.push_back(
          {tryButterfly(ops, key, batch, target), batch.reconverges});
      continue;
    }
    OpBuilder builder(ops.back());
    Emitter emit(builder, ops.back().getLoc());
    issueBatch(ops, toWords(emit, key), batch, target);
  }
  for (const auto &[ops, reconverges] : butterflies) {
    Operation *flag = ops.front();
    flag->getResult(0).replaceAllUsesWith(reconverges ? reconverge(ops)
                                                      : flag->getOperand(0));
    flag->erase();
  }
  for (auto [op, site] : llvm::zip(sites, plan.sites))
    if (site.isTicket) {
      Value isActive = reconverge(op.getOperation());
      drawForWorkgroup(std::exchange(op, nullptr), isActive, site.combining,
                       target);
    }
}
