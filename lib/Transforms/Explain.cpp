//===- Explain.cpp - What is done with each op, in words ------------------===//

#include "Transforms/Explain.h"

#include "Analysis/Combining.h"
#include "Analysis/Summarize.h"
#include "Planner/Planner.h"
#include "Transforms/PassDetail.h"
#include "gpuatomic/Transforms/Passes.h"

namespace gpuatomic {
#define GEN_PASS_DEF_EXPLAINPASS
#include "gpuatomic/Transforms/Passes.h.inc"
} // namespace gpuatomic

using namespace mlir;
using namespace gpuatomic;

Explanation gpuatomic::explainOp(Operation *op, const Target &target,
                                 StringRef contention) {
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
  bool isShared = isa<ModifyOp>(op) && strategy.isSupported() &&
                  strategy.method != Method::Plain;
  if (isShared && needsExactSum(op)) {
    explanation.strategy = "exact sum";
    why = "Each addend goes to integer limbs, and each cell is rounded once";
  } else if (isShared || (isa<CompareExchangeOp>(op) && !contention.empty())) {
    why = contention.str() + ". " + why;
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
  FunctionSummary summary = summarize(function, target, fences);
  KernelPlan plan = planInPlace(summary, target);
  std::vector<VariantPlan> variants = planVariants(summary, target);
  DenseMap<Operation *, std::string> contention;
  for (auto [site, op] : llvm::enumerate(summary.siteOps))
    contention[op] =
        describeSite(summary, site, optimize ? &plan : nullptr, variants);
  for (auto [exchange, op] : llvm::enumerate(summary.exchangeOps))
    contention[op] = describeExchange(exchange, optimize ? &plan : nullptr);

  std::vector<Explanation> explanations;
  std::set<std::pair<const void *, std::string>> seen;
  function.walk([&](Operation *op) {
    if (!isa<AccessOp, FenceOp>(op))
      return;
    Explanation explanation = explainOp(op, target, contention.lookup(op));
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
