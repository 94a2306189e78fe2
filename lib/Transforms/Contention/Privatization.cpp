//===- Privatization.cpp - Updates that wait for the end ------------------===//

#include "Transforms/Contention/Privatization.h"

#include "Transforms/Contention/Combining.h"
#include "Transforms/Contention/GridLoop.h"
#include "Transforms/Contention/Sweeps.h"
#include "Transforms/Contention/Tables.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

#include <deque>

using namespace mlir;
using namespace gpuatomic;

static constexpr StringLiteral siteAttrName = "gpuatomic.site";

void gpuatomic::tagSite(ModifyOp op, unsigned site) {
  op->setAttr(siteAttrName, Builder(op).getI32IntegerAttr(site));
}

void gpuatomic::untagSite(ModifyOp op) { op->removeAttr(siteAttrName); }

SmallVector<std::pair<ModifyOp, unsigned>>
gpuatomic::findTaggedSites(Operation *root) {
  SmallVector<std::pair<ModifyOp, unsigned>> sites;
  root->walk([&](ModifyOp op) {
    if (auto site = op->getAttrOfType<IntegerAttr>(siteAttrName))
      sites.push_back({op, site.getInt()});
  });
  return sites;
}

namespace {
/// Gathers the updates of one cell: in each thread, then across the subgroup,
/// then across the workgroup.
class KernelRegister {
public:
  KernelRegister(Emitter &emit, const Workgroup &workgroup,
                 const RegisterPlan &plan, ArrayRef<ModifyOp> models,
                 KernelBody &body)
      : workgroup(workgroup), plan(plan), body(body), partial(models),
        total(emit, partial.getIdentity(emit)) {
    if (!plan.reducesInWorkgroup)
      return;
    slot = workgroup.declare(emit, partial.getType(), 1);
    emit.ifThen(emit.eq(workgroup.thread, 0), [&] {
      writeSlot(emit, slot, emit.index(0), partial.getIdentity(emit));
    });
  }

  void take(ModifyOp op) const {
    OpBuilder builder(op);
    Emitter emit(builder, op.getLoc());
    Value operand = partial.getOperand(emit, op);
    total.set(emit, partial.combine(emit, total.get(emit), operand));
    op.erase();
  }

  void finishThread(Emitter &emit) const {
    Value value = total.get(emit);
    ModifyOp op;
    if (slot)
      emit.ifThen(partial.isNotIdentity(emit, value), [&] {
        op = partial.apply(emit, value, getSlot(emit, slot, emit.index(0)));
      });
    else
      op = flushToCell(emit, value);
    markFinal(combineInSubgroup(op, plan.combining, workgroup.target));
  }

  void flush(Emitter &emit) const {
    if (slot)
      emit.ifThen(emit.eq(workgroup.thread, 0), [&] {
        markFinal(flushToCell(emit, readSlot(emit, slot, emit.index(0))));
      });
  }

private:
  ModifyOp flushToCell(Emitter &emit, Value value) const {
    return partial.flush(emit, value, [&] {
      Cell cell = body.getCell(emit, plan.sites.front());
      cell.scope = Scope::Device;
      return cell;
    });
  }

  const Workgroup &workgroup;
  const RegisterPlan &plan;
  KernelBody &body;
  Partial partial;
  Register total;
  Value slot;
};

/// The registers and tables of one plan.
class Privatizer {
public:
  Privatizer(Emitter &emit, const Workgroup &workgroup, const KernelPlan &plan,
             KernelBody &body);

  void takeSites(Operation *root) const;
  void finish(Emitter &emit) const;

private:
  void synchronize(Emitter &emit) const;

  const Workgroup &workgroup;
  const KernelPlan &plan;
  std::deque<KernelRegister> registers;
  std::deque<Table> tables;
};
} // namespace

Privatizer::Privatizer(Emitter &emit, const Workgroup &workgroup,
                       const KernelPlan &plan, KernelBody &body)
    : workgroup(workgroup), plan(plan) {
  auto getModels = [&](ArrayRef<unsigned> sites) {
    return llvm::map_to_vector(
        sites, [&](unsigned site) { return body.getModel(site); });
  };
  for (const RegisterPlan &each : plan.registers)
    registers.emplace_back(emit, workgroup, each, getModels(each.sites), body);
  for (const TablePlan &each : plan.tables)
    tables.emplace_back(emit, workgroup, each, body.getBase(emit, each.buffer),
                        getModels(each.sites));
  synchronize(emit);
}

void Privatizer::synchronize(Emitter &emit) const {
  bool sharesMemory = !tables.empty() ||
                      llvm::any_of(plan.registers, [](const RegisterPlan &it) {
                        return it.reducesInWorkgroup;
                      });
  if (sharesMemory && !workgroup.hasOneThread())
    emit.create<gpu::BarrierOp>();
}

void Privatizer::takeSites(Operation *root) const {
  for (auto [op, position] : findTaggedSites(root)) {
    const SitePlan &site = plan.sites[position];
    if (site.kernelRegister) {
      registers[*site.kernelRegister].take(op);
    } else if (site.table) {
      ArrayRef<unsigned> sites = plan.tables[*site.table].sites;
      untagSite(op);
      tables[*site.table].take(op, llvm::find(sites, position) - sites.begin());
    }
  }
}

void Privatizer::finish(Emitter &emit) const {
  for (const KernelRegister &each : registers)
    each.finishThread(emit);
  for (const Table &table : tables)
    table.finishThread(emit);
  synchronize(emit);
  for (const KernelRegister &each : registers)
    each.flush(emit);
  for (const Table &table : tables)
    table.flush(emit);
  // After a barrier in a branch, PoCL sends all threads the first one's way
  // until they reach another.
  if (plan.grid.form == GridPlan::Form::Folded)
    synchronize(emit);
}

int64_t gpuatomic::buildDriver(Emitter &emit, FunctionOpInterface function,
                               const KernelPlan &plan, const LaunchSizes *sizes,
                               KernelBody &body, const Target &target) {
  GridLoop grid(emit, plan.grid, sizes, body, target);
  int64_t launchBytes = 0;
  grid.selectWorkers([&] {
    Workgroup workgroup = {function, target, grid.getThread(),
                           grid.getThreadCount(),
                           plan.grid.usesLaunchMemory ? &launchBytes : nullptr};
    auto privatize = [&] {
      Privatizer privatizer(emit, workgroup, plan, body);
      // The threads are coarsened first, since a table's steps must not
      // interleave.
      grid.loop();
      privatizer.takeSites(&*std::prev(emit.builder.getInsertionPoint()));
      for (Operation *hook : body.getHooks())
        privatizer.takeSites(hook);
      privatizer.finish(emit);
    };
    if (plan.sweeps)
      trySweeps(emit, grid, workgroup, *plan.sweeps, privatize);
    else
      privatize();
  });
  return launchBytes;
}
