//===- MergeKernels.cpp - One module of kernels ---------------------------===//

#include "Compiler/MergeKernels.h"

#include "Conversion/LLVMToGPUAtomic/Kernels.h"
#include "IR/Collect.h"
#include "Support/Text.h"
#include "Transforms/Launch.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace gpuatomic;

void gpuatomic::addOutlining(OpPassManager &pm) {
  pm.addPass(createGpuLaunchSinkIndexComputationsPass());
  pm.addPass(createGpuKernelOutliningPass());
}

static std::string getQualifiedName(const LaunchPlan &plan) {
  auto module =
      cast<gpu::GPUModuleOp>(plan.variants.back().entry->getParentOp());
  return (module.getName() + "::" + plan.kernel).str();
}

/// Gives each kernel a name of its own, and drops those that are not `wanted`.
static LogicalResult selectKernels(Session &session,
                                   MutableArrayRef<LaunchPlan> plans) {
  StringRef wanted = session.options.kernel;
  llvm::StringMap<unsigned> counts;
  for (const LaunchPlan &plan : plans)
    ++counts[plan.kernel];
  bool isAmbiguous = counts.lookup(wanted) > 1;
  llvm::MapVector<StringRef, LaunchPlan *> byName;
  for (LaunchPlan &plan : plans) {
    if (counts[plan.kernel] > 1 || getQualifiedName(plan) == wanted) {
      plan.kernel = getQualifiedName(plan);
      plan.write();
    }
    if (auto [other, isNew] = byName.try_emplace(plan.kernel, &plan); !isNew) {
      InFlightDiagnostic error = emitError(plan.variants.back().entry.getLoc())
                                 << "two kernels are named "
                                 << quote(plan.kernel);
      error.attachNote(other->second->variants.back().entry.getLoc())
          << "the other is here";
      return error;
    }
  }

  auto names = llvm::to_vector(byName.keys());
  if (isAmbiguous)
    return session.emitError() << "several kernels are named " << quote(wanted)
                               << listChoices(names);
  if (!wanted.empty() && !byName.contains(wanted))
    return session.emitError()
           << "no kernel is named " << quote(wanted) << suggest(wanted, names);
  for (LaunchPlan &plan : plans)
    if (!wanted.empty() && plan.kernel != wanted)
      plan.erase();
  return success();
}

/// Moves the contents of `from` into `into`. A kernel keeps its name before any
/// other symbol, and two kernels of one name each have a plan that gives
/// theirs.
static LogicalResult merge(gpu::GPUModuleOp from, gpu::GPUModuleOp into) {
  SymbolTable source(from), destination(into);
  for (SymbolOpInterface symbol :
       llvm::to_vector(from.getOps<SymbolOpInterface>())) {
    Operation *other = destination.lookup(symbol.getName());
    if (other &&
        failed(isa<gpu::GPUFuncOp>(*symbol) && !isa<gpu::GPUFuncOp>(other)
                   ? destination.renameToUnique(other, &source)
                   : source.renameToUnique(symbol, &destination)))
      return emitError(symbol.getLoc(),
                       "cannot rename this to join the modules");
  }
  for (Operation &op : llvm::make_early_inc_range(*from.getBody()))
    if (isa<SymbolOpInterface, PlanOp>(op))
      op.moveBefore(into.getBody(), into.getBody()->end());
  return success();
}

/// Front ends declare globals of their own, which SPIR-V may have no form for.
static void eraseUnusedGlobals(gpu::GPUModuleOp module) {
  for (auto global :
       llvm::make_early_inc_range(module.getOps<LLVM::GlobalOp>()))
    if (global.symbolKnownUseEmpty(module))
      global.erase();
}

OwningOpRef<ModuleOp> gpuatomic::mergeKernels(Session &session, ModuleOp file) {
  session.context.loadDialect<GPUAtomicDialect>();
  if (!collect<gpu::LaunchOp>(file).empty() &&
      failed(session.run(file, addOutlining)))
    return nullptr;
  SmallVector<gpu::GPUModuleOp> modules = collect<gpu::GPUModuleOp>(file);
  std::vector<LaunchPlan> plans;
  for (gpu::GPUModuleOp module : modules) {
    for (auto kernel :
         llvm::make_early_inc_range(module.getOps<gpu::GPUFuncOp>()))
      if (followsPlan(kernel))
        kernel.erase();
    if (session.target.api != Api::CUDA)
      eraseUnusedGlobals(module);
    if (failed(raiseLLVMKernels(module)))
      return nullptr;
    FailureOr<std::vector<LaunchPlan>> own = LaunchPlan::read(module);
    if (failed(own))
      return nullptr;
    llvm::append_range(plans, *own);
  }
  if (plans.empty()) {
    session.emitError() << "there is no kernel here; write a `gpu.func` marked "
                           "`kernel` in a `gpu.module`";
    return nullptr;
  }
  if (failed(selectKernels(session, plans)))
    return nullptr;

  OwningOpRef<ModuleOp> result = ModuleOp::create(file.getLoc());
  OpBuilder builder = OpBuilder::atBlockEnd(result->getBody());
  auto kernels = gpu::GPUModuleOp::create(builder, file.getLoc(), "kernels");
  kernels->setAttr(TargetAttr::attributeName,
                   TargetAttr::get(&session.context, session.target));
  for (gpu::GPUModuleOp module : modules)
    if (failed(merge(module, kernels)))
      return nullptr;
  return result;
}
