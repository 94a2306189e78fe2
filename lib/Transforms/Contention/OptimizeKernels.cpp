//===- OptimizeKernels.cpp - The passes that keep launches ----------------===//

#include "Planner/Planner.h"
#include "Transforms/Contention/ApplyPlan.h"
#include "Transforms/PassDetail.h"
#include "gpuatomic/Transforms/Passes.h"

namespace gpuatomic {
#define GEN_PASS_DEF_OPTIMIZEKERNELSPASS
#define GEN_PASS_DEF_ACCUMULATEINREGISTERSPASS
#define GEN_PASS_DEF_PACKLOOPSPASS
#define GEN_PASS_DEF_AGGREGATESUBGROUPSPASS
#include "gpuatomic/Transforms/Passes.h.inc"
} // namespace gpuatomic

using namespace mlir;
using namespace gpuatomic;

namespace {
/// Summarises, plans and rewrites each function that has a site or an exchange.
template <typename Base>
class PlanningPass : public TargetPass<Base> {
public:
  using TargetPass<Base>::TargetPass;

private:
  virtual Rewrites getRewrites() const = 0;
  virtual void count(const KernelPlan &plan) = 0;

  LogicalResult run(const TargetLookup &targets) final {
    Operation *root = this->getOperation();
    Fences fences(root);
    llvm::MapVector<Operation *, Operation *> functions;
    root->walk([&](Operation *op) {
      // The loops around a launch that is not outlined are the host's.
      if (!isa<ModifyOp, CompareExchangeOp>(op) ||
          op->getParentOfType<gpu::LaunchOp>())
        return;
      if (Operation *function = op->getParentOfType<FunctionOpInterface>())
        functions.try_emplace(function, op);
    });
    for (auto [op, site] : functions) {
      const Target *target = targets.find(site);
      if (!target)
        return failure();
      auto function = cast<FunctionOpInterface>(op);
      FunctionSummary summary = summarize(function, *target, fences);
      KernelPlan plan = planInPlace(summary, *target, getRewrites());
      count(plan);
      applyPlan(function, summary, plan, *target);
    }
    return success();
  }
};

struct OptimizeKernels
    : PlanningPass<gpuatomic::impl::OptimizeKernelsPassBase<OptimizeKernels>> {
  using PlanningPass::PlanningPass;

  Rewrites getRewrites() const override { return Rewrites::all(); }
  void count(const KernelPlan &plan) override {
    numFolded += plan.privatizes();
    numRegisters += plan.registers.size();
    numTables += plan.tables.size();
    numBatches += plan.batches.size();
    for (const SitePlan &site : plan.sites)
      numTickets += site.isTicket;
  }
};

struct AccumulateInRegisters
    : PlanningPass<gpuatomic::impl::AccumulateInRegistersPassBase<
          AccumulateInRegisters>> {
  using PlanningPass::PlanningPass;

  Rewrites getRewrites() const override {
    Rewrites rewrites;
    rewrites.loopRegisters = true;
    return rewrites;
  }
  void count(const KernelPlan &plan) override {
    for (const SitePlan &site : plan.sites)
      numAccumulated += site.loop.has_value();
  }
};

struct PackLoops : PlanningPass<gpuatomic::impl::PackLoopsPassBase<PackLoops>> {
  using PlanningPass::PlanningPass;

  Rewrites getRewrites() const override {
    Rewrites rewrites;
    rewrites.packing = true;
    return rewrites;
  }
  void count(const KernelPlan &plan) override {
    numPacked += plan.packedLoops.size();
  }
};

struct AggregateSubgroups
    : PlanningPass<
          gpuatomic::impl::AggregateSubgroupsPassBase<AggregateSubgroups>> {
  using PlanningPass::PlanningPass;

  Rewrites getRewrites() const override {
    Rewrites rewrites;
    rewrites.combining = true;
    return rewrites;
  }
  void count(const KernelPlan &plan) override {
    for (const SitePlan &site : plan.sites)
      numAggregated += site.combining != Combining::None;
  }
};
} // namespace
