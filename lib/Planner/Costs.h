//===- Costs.h - What both kinds of plan weigh ------------------*- C++ -*-===//
//
// Every number here decides speed, and none a result.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_LIB_PLANNER_COSTS_H
#define GPUATOMIC_LIB_PLANNER_COSTS_H

#include "Planner/Plan.h"

namespace gpuatomic {

/// Below so many threads, filling and flushing tables costs more than it saves.
/// A thread with a loop counts as several.
inline constexpr uint64_t minPrivatizingThreads = 1 << 16;
inline constexpr uint64_t minLoopingThreads = 1 << 12;
/// Privatisation copies the kernel's code, which a driver has to build.
inline constexpr unsigned maxCopiedOps = 1000;
/// A longer body hides its own latency, and would run out of registers.
inline constexpr unsigned maxCoarsenedOps = 150;
inline constexpr unsigned minWidth = 4;
inline constexpr unsigned minSlots = 64;

/// Why a legal site is not worth privatising across the kernel at all.
llvm::StringRef getPrivatizationCost(const KernelSummary &summary,
                                     unsigned site);

/// Sets how the site's subgroup combines where nothing privatises it.
void planCombining(const KernelSummary &summary, unsigned site,
                   const Target &target, SitePlan &plan);

/// Gives `site` the register of its cell. Fails if there are too many.
bool addToRegister(const KernelSummary &summary, unsigned site,
                   const Target &target, KernelPlan &plan);

/// Gives `site` the table of its buffer and family, which has no size yet.
/// Gives an obstacle if it can have none.
llvm::StringRef addToTable(const KernelSummary &summary, unsigned site,
                           const Target &target, KernelPlan &plan);

/// The workgroup memory that the kernel, the driver and the plan's registers
/// leave free.
int64_t getFreeBytes(const KernelSummary &summary, const Target &target,
                     const KernelPlan &plan);

/// Fills `bytes` with a window and a cache that need no size. Fails if that is
/// too little room.
bool layOutUnsized(const KernelSummary &summary, const Target &target,
                   int64_t bytes, bool hasOneThread, TablePlan &table);

/// Tells whether a load ahead of the site's update saves more than it costs.
bool readingFirstPays(const KernelSummary &summary, const SiteSummary &site,
                      const Target &target);

/// Tells whether neighbouring lanes are likely to hold the halves of a word,
/// which the target updates faster as a whole.
bool pairingPays(const KernelSummary &summary, const SiteSummary &site,
                 const Target &target);

/// Lists the compare-exchanges that mostly fail.
void planExchanges(const KernelSummary &summary, const Target &target,
                   KernelPlan &plan);

/// Lets a plan whose one table takes every site sweep a large output in parts.
void planSweeps(const KernelSummary &summary, const Target &target,
                KernelPlan &plan);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_PLANNER_COSTS_H
