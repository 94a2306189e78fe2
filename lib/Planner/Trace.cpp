//===- Trace.cpp - The planner's debug output -----------------------------===//
//
// This file is compiled without NDEBUG, so that every build has the output.
//
//===----------------------------------------------------------------------===//

#include "Planner/Trace.h"

#include "Planner/Planner.h"
#include "llvm/Support/Debug.h"
#include "llvm/Support/FormatVariadic.h"

#define DEBUG_TYPE "gpuatomic-planner"

using namespace llvm;
using namespace gpuatomic;

static std::string describeStride(const StrideEstimate &estimate) {
  if (estimate.kind == StrideEstimate::Kind::Known)
    return std::to_string(estimate.stride);
  return estimate.isDistinct() ? "not 0" : "unknown";
}

static void print(const KernelSummary &summary, const KernelPlan &plan,
                  StringRef name) {
  static constexpr StringRef forms[] = {"unchanged", "folded",
                                        "fewer workgroups", "new workgroups"};
  dbgs() << formatv("plan {0}: {1} ops, {2} loops, work {3:f0} a thread\n",
                    name, summary.size, summary.loops.size(), summary.work);
  dbgs() << formatv("  grid: {0}, {1} threads in flight\n",
                    forms[unsigned(plan.grid.form)],
                    plan.grid.width * plan.grid.depth);
  for (auto [position, table] : enumerate(plan.tables))
    dbgs() << formatv("  table {0}: {1} head slots in {2} copies, {3} tail "
                      "slots, {4} cache slots\n",
                      position, table.headSlots, table.copies, table.tailSlots,
                      table.cacheSlots);
  for (auto [position, site] : enumerate(summary.sites))
    dbgs() << formatv("  site {0}: runs {1:f0} times, stride {2}. {3}\n",
                      position,
                      summary.getFrequency(summary.accesses[site.access].loop),
                      describeStride(site.acrossThreads),
                      describeSite(summary, position, &plan, {}));
}

void gpuatomic::tracePlan(const KernelSummary &summary, const KernelPlan &plan,
                          StringRef name) {
  LLVM_DEBUG(print(summary, plan, name));
}

TraceFlag::TraceFlag()
    : flag("debug-planner", cl::Hidden,
           cl::desc("Print each plan that the optimiser considers"),
           cl::callback([](const bool &isOn) {
             DebugFlag = isOn;
             setCurrentDebugType(DEBUG_TYPE);
           })) {}
