//===- Explain.cpp - What is done with each op, in words ------------------===//

#include "Transforms/Explain.h"

#include "Analysis/LoopUpdates.h"
#include "Analysis/Variation.h"
#include "Transforms/Contention/VariantPlan.h"
#include "Transforms/PassDetail.h"
#include "gpuatomic/Transforms/Passes.h"

namespace gpuatomic {
#define GEN_PASS_DEF_EXPLAINPASS
#include "gpuatomic/Transforms/Passes.h.inc"
} // namespace gpuatomic

using namespace mlir;
using namespace gpuatomic;

namespace {
class Explainer {
public:
  Explainer(FunctionOpInterface function, const Target &target,
            const Fences &fences, bool optimize)
      : target(target), fences(fences), optimize(optimize) {
    auto kernel = dyn_cast<gpu::GPUFuncOp>(*function);
    if (optimize && kernel && kernel.isKernel()) {
      accumulation.emplace(kernel, target);
      variants = planVariants(kernel, *accumulation, target);
    }
  }

  Explanation describe(Operation *op);

private:
  std::string describeContention(ModifyOp op);
  SmallVector<std::string> listRewrites(ModifyOp op);

  const Target &target;
  const Fences &fences;
  bool optimize;
  std::optional<KernelAccumulation> accumulation;
  SmallVector<VariantPlan> variants;
  LoopAccumulation loops;
  DenseMap<Operation *, unsigned> packingWidths;
  Invariance acrossLaunch = Invariance::acrossLaunch();
  Progression acrossThreads;
};
} // namespace

static std::string describeTable(const TablePlan &table) {
  std::string capacity = std::to_string(table.capacity);
  if (table.form == TablePlan::Form::Slots)
    return "looping workgroups combine in registers, then in workgroup memory";
  if (table.form == TablePlan::Form::Copy)
    return "up to " + capacity +
           " cells get private copies in workgroup memory";
  return "more cells get a cache of " + capacity + " hot keys";
}

SmallVector<std::string> Explainer::listRewrites(ModifyOp op) {
  SetVector<std::string, SmallVector<std::string>, std::set<std::string>> done;
  const Accumulator *accumulator =
      accumulation ? accumulation->getAccumulator(op) : nullptr;
  for (const VariantPlan &variant : variants) {
    const auto *table =
        llvm::find_if(variant.tables, [&](const TablePlan &table) {
          return table.accumulator == accumulator;
        });
    if (table != variant.tables.end())
      done.insert(describeTable(*table));
    else if (variant.adjacent)
      done.insert(acrossThreads.isContiguous(op)
                      ? "neighbouring threads share vector atomics"
                      : "neighbouring threads share one atomic");
  }
  if (loops.findLoop(op, target))
    done.insert("the loop accumulates in a register");
  if (auto loop = op->getParentOfType<scf::ForOp>()) {
    auto [width, isNew] = packingWidths.try_emplace(loop);
    if (isNew)
      width->second = getPackingWidth(loop, target);
    if (width->second > 1)
      done.insert("rounds of the loop share vector atomics");
  }
  if (canAggregate(op, target, fences))
    done.insert("a subgroup combines first");
  return done.takeVector();
}

std::string Explainer::describeContention(ModifyOp op) {
  bool adds = llvm::is_contained({Kind::AddI, Kind::AddF}, op.getKind());
  std::string text = "Threads may share an address";
  if (acrossLaunch.holdsForAddress(op))
    text = adds ? "Every thread adds to one address"
                : "Every thread updates one address";
  else if (acrossThreads.isContiguous(op))
    text = "Neighbouring threads update adjacent cells";

  StringRef obstacle = getCombiningObstacle(op, target);
  if (!optimize)
    return text + (obstacle.empty() ? "; -O2 would combine them first"
                                    : "; " + obstacle.str());
  SmallVector<std::string> rewrites = listRewrites(op);
  if (!rewrites.empty())
    text += ": " + llvm::join(rewrites, "; ");
  if (!obstacle.empty())
    return text + "; " + obstacle.str();
  if (accumulation && !accumulation->getAccumulator(op) &&
      getSpaces(AccessOp(op)) != Space::Workgroup)
    text += ". Nothing is gathered in workgroup memory, because " +
            accumulation->getObstacle(op).str();
  return text;
}

Explanation Explainer::describe(Operation *op) {
  Request request = Request::of(op);
  Strategy strategy = chooseStrategy(request, target);
  Explanation explanation;
  llvm::raw_string_ostream operation(explanation.operation);
  operation << request.getVerb();
  if (request.type)
    operation << ' ' << request.type << ", "
              << stringifyEnum(request.spaces.summarize());
  explanation.strategy = getMethodName(request, strategy.method);

  std::string why =
      strategy.isSupported()
          ? "Chosen because " + strategy.reason
          : "It needs " + strategy.reason + ", which " + target.name + " lacks";
  if (strategy.expansion == Expansion::TestSpace)
    why += "; the space is tested at run time";
  auto modify = dyn_cast<ModifyOp>(op);
  bool isShared =
      modify && strategy.isSupported() && strategy.method != Method::Plain;
  if (isShared && needsExactSum(op)) {
    explanation.strategy = "exact sum";
    why = "Each addend goes to integer limbs, and each cell is rounded once";
  } else if (isShared) {
    why = describeContention(modify) + ". " + why;
  }
  explanation.message =
      explanation.operation + ": " + explanation.strategy + ". " + why;

  if (auto place = op->getLoc()->findInstanceOf<FileLineColLoc>()) {
    explanation.file = place.getFilename().str();
    explanation.line = place.getLine();
    explanation.column = place.getColumn();
  }
  return explanation;
}

std::vector<Explanation> gpuatomic::explain(FunctionOpInterface function,
                                            const Target &target,
                                            const Fences &fences, bool optimize,
                                            bool emitRemarks) {
  Explainer explainer(function, target, fences, optimize);
  std::vector<Explanation> explanations;
  std::set<std::pair<const void *, std::string>> seen;
  function.walk([&](Operation *op) {
    if (!isa<AccessOp, FenceOp>(op))
      return;
    Explanation explanation = explainer.describe(op);
    if (!seen.insert({op->getLoc().getAsOpaquePointer(), explanation.message})
             .second)
      return;
    if (emitRemarks)
      emitRemark(op->getLoc(), explanation.message);
    explanation.function = function.getName().str();
    explanations.push_back(std::move(explanation));
  });
  return explanations;
}

namespace {
struct Explain : TargetPass<gpuatomic::impl::ExplainPassBase<Explain>> {
  using TargetPass::TargetPass;

  LogicalResult run(const TargetLookup &targets) override {
    markAllAnalysesPreserved();
    Fences fences(getOperation());
    return forEach<FunctionOpInterface>(
        targets, [&](FunctionOpInterface function, const Target &target) {
          explain(function, target, fences, optimize, /*emitRemarks=*/true);
          return success();
        });
  }
};
} // namespace
