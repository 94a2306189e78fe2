//===- Describe.cpp - A plan's decisions, in words ------------------------===//

#include "Planner/Planner.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace gpuatomic;

using Clauses = SmallVector<std::string>;

static std::string describeSharing(const SiteSummary &site) {
  if (site.isLeaderOnly)
    return "One lane of a subgroup runs it";
  if (site.isSameInLaunch())
    return site.update.adds ? "Every thread adds to one address"
                            : "Every thread updates one address";
  if (site.acrossThreads.hasStride(1))
    return "Neighbouring threads update adjacent cells";
  return site.acrossThreads.isDistinct()
             ? "Neighbouring threads update different cells"
             : "Threads may share an address";
}

static std::string describe(const TablePlan &table) {
  std::string cells = utostr(table.getWindowCells());
  std::string cache = "a cache of " + utostr(table.cacheSlots) +
                      (table.admitsRepeats ? " recurring cells" : " cells");
  if (table.holdsWholeBuffer)
    return "up to " + utostr(table.headSlots) +
           " cells get private copies in workgroup memory";
  if (!table.hasWindow())
    return cache + " in workgroup memory takes it";
  StringRef place = table.asksCacheFirst ? " ahead of it" : " behind it";
  return "a window in workgroup memory holds the first " + cells + " cells" +
         (table.cacheSlots != 0 ? ", with " + cache + place.str() : "");
}

static void describe(const BatchPlan &batch, unsigned site, Clauses &done) {
  std::string count = utostr(batch.sites.size());
  if (batch.reconverges)
    done.push_back("idle lanes join in");
  if (batch.triesButterfly)
    done.push_back(count + " atomics share one butterfly");
  if (batch.mergesRuns)
    done.push_back("runs of lanes are found once for " + count + " atomics");
  unsigned member = find(batch.sites, site) - batch.sites.begin();
  for (const BatchPlan::Row &row : batch.rows)
    if (is_contained(row.members, member))
      done.push_back(
          utostr(row.members.size()) + " adjacent cells " +
          (row.isVector ? "take one vector atomic" : "move to adjacent lanes"));
}

static Clauses listRewrites(const KernelPlan &plan, const SiteSummary &site,
                            unsigned position) {
  Clauses done;
  const SitePlan &own = plan.sites[plan.sites[position].leader];
  if (own.loop)
    done.push_back("the loop accumulates in a register");
  if (own.isPacked)
    done.push_back("rounds of the loop share vector atomics");
  if (own.isCoarsened)
    done.push_back(site.acrossThreads.isShared()
                       ? "neighbouring threads share one atomic"
                       : "neighbouring threads share vector atomics");
  if (own.isPrivatized() && plan.grid.form == GridPlan::Form::Folded)
    done.push_back("a large grid folds itself");
  if (own.table)
    done.push_back(describe(plan.tables[*own.table]));
  if (own.kernelRegister)
    done.push_back("a register holds it until the kernel ends");
  if (own.combining != Combining::None && !own.table)
    done.push_back("a subgroup combines first");
  if (own.kernelRegister &&
      plan.registers[*own.kernelRegister].reducesInWorkgroup)
    done.push_back("then the workgroup");
  if (own.table && plan.sweeps)
    done.push_back("an output that overflows the cache is swept in parts");
  if (own.batch)
    describe(plan.batches[*own.batch], position, done);
  if (own.isTicket)
    done.push_back("one thread adds for the workgroup");
  if (own.pairsLanes)
    done.push_back("neighbouring lanes share a word's atomic");
  if (own.readsFirst)
    done.push_back("a load first shows whether it would change the cell");
  return done;
}

static std::string listObstacles(const SitePlan &site) {
  std::string text;
  auto add = [&](StringRef what, StringRef why) {
    if (!why.empty())
      text += (". " + what + ", because " + why).str();
  };
  if (site.loopObstacle != site.privatizationObstacle)
    add("The loop does not accumulate", site.loopObstacle);
  add("It is not privatised", site.privatizationObstacle);
  if (!site.isPrivatized() &&
      site.combiningObstacle != site.privatizationObstacle)
    add("The subgroup does not combine", site.combiningObstacle);
  add("The atomic before it is issued apart", site.batchObstacle);
  return text;
}

std::string gpuatomic::describeSite(const KernelSummary &summary,
                                    unsigned position,
                                    const KernelPlan *inPlace,
                                    ArrayRef<VariantPlan> variants) {
  const SiteSummary &site = summary.sites[position];
  std::string text = describeSharing(site);
  StringRef obstacle = site.update.combiningObstacle;
  if (!inPlace)
    return text + "; " +
           (obstacle.empty() ? "-O2 would combine them first" : obstacle.str());

  Clauses own = listRewrites(*inPlace, site, position);
  if (!own.empty())
    text += ": " + join(own, "; ");
  text += obstacle.empty()
              ? listObstacles(inPlace->sites[inPlace->sites[position].leader])
              : "; " + obstacle.str();
  for (const VariantPlan &variant : variants)
    if (Clauses done = listRewrites(variant, site, position);
        !done.empty() && done != own)
      text += (". In the variant " + variant.suffix + ", " + join(done, "; "))
                  .str();
  return text;
}

StringRef gpuatomic::describeExchange(unsigned exchange,
                                      const KernelPlan *plan) {
  return plan && is_contained(plan->guardedExchanges, exchange)
             ? "A load first shows whether it would fail"
             : "";
}
