//===- Launch.cpp - Reading and writing launch plans ----------------------===//

#include "Transforms/Launch.h"

#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace gpuatomic;

static constexpr StringLiteral olderAttrName = "gpuatomic.launch";

namespace {
/// Reads the ops and the older attribute alike, which name their fields the
/// same way.
class FieldReader {
public:
  FieldReader(Location loc, DictionaryAttr fields, bool &isValid)
      : loc(loc), fields(fields), isValid(isValid) {}

  Expr parse(Attribute attr) const {
    FailureOr<Expr> expr = readExpr(loc, attr);
    isValid &= succeeded(expr);
    return expr.value_or(0);
  }
  std::vector<Expr> getList(StringRef name) const {
    std::vector<Expr> exprs;
    if (auto list = fields.getAs<ArrayAttr>(name))
      for (Attribute element : list)
        exprs.push_back(parse(element));
    return exprs;
  }
  Launch getLaunch(gpu::GPUFuncOp entry, StringRef conditions) const {
    Launch launch(entry);
    launch.conditions = getList(conditions);
    for (auto [extent, name] :
         {std::pair(&launch.grid, "grid"), std::pair(&launch.block, "block")})
      for (auto [size, expr] : llvm::zip(*extent, getList(name)))
        size = expr;
    if (Attribute bytes = fields.get("shared_bytes"))
      launch.sharedBytes = parse(bytes);
    return launch;
  }

private:
  Location loc;
  DictionaryAttr fields;
  bool &isValid;
};
} // namespace

static LaunchPlan readOp(PlanOp op, const SymbolTable &symbols, bool &isValid) {
  LaunchPlan plan;
  plan.op = op;
  plan.kernel = op.getKernel().str();
  if (ExprAttr passes = op.getPassesAttr())
    plan.passes = toExpr(passes);
  for (Operation &step : op.getSteps().front()) {
    if (auto requirement = dyn_cast<RequireOp>(step)) {
      plan.requirements.push_back(
          {toExpr(requirement.getCondition()), requirement.getMessage().str()});
      continue;
    }
    auto entry = symbols.lookup<gpu::GPUFuncOp>(
        step.getAttrOfType<FlatSymbolRefAttr>("entry").getAttr());
    FieldReader reader(step.getLoc(), step.getAttrDictionary(), isValid);
    (isa<AfterOp>(step) ? plan.after : plan.variants)
        .push_back(reader.getLaunch(entry, "conditions"));
  }
  return plan;
}

/// The last variant in the module speaks for the whole plan.
static void addOlderStep(LaunchPlan &plan, gpu::GPUFuncOp entry,
                         DictionaryAttr fields, bool &isValid) {
  FieldReader reader(entry.getLoc(), fields, isValid);
  if (fields.contains("after"))
    return plan.after.push_back(reader.getLaunch(entry, "when"));
  plan.variants.push_back(reader.getLaunch(entry, "when"));
  plan.passes =
      fields.contains("passes") ? reader.parse(fields.get("passes")) : 1;
  plan.requirements.clear();
  if (auto requirements = fields.getAs<DictionaryAttr>("requires"))
    for (NamedAttribute it : requirements)
      plan.requirements.push_back(
          {reader.parse(it.getValue()), it.getName().str()});
}

FailureOr<std::vector<LaunchPlan>> LaunchPlan::read(gpu::GPUModuleOp module) {
  std::vector<LaunchPlan> plans;
  llvm::StringMap<size_t> positions;
  DenseSet<Operation *> planned;
  SymbolTable symbols(module);
  bool isValid = true;
  for (PlanOp op : module.getOps<PlanOp>()) {
    bool isNew = positions.try_emplace(op.getKernel(), plans.size()).second;
    for (gpu::GPUFuncOp entry :
         plans.emplace_back(readOp(op, symbols, isValid)).getEntries())
      isNew &= planned.insert(entry).second;
    if (!isNew)
      return op.emitOpError("has the name, or an entry point, of another plan");
  }
  for (auto entry : module.getOps<gpu::GPUFuncOp>()) {
    if (!entry.isKernel() || planned.contains(entry) || followsPlan(entry))
      continue;
    auto fields = entry->getAttrOfType<DictionaryAttr>(olderAttrName);
    fields = fields ? fields : DictionaryAttr::get(module.getContext());
    auto kernel = fields.getAs<StringAttr>("kernel");
    auto [position, isNew] = positions.try_emplace(
        kernel ? kernel.getValue() : entry.getName(), plans.size());
    if (isNew)
      plans.emplace_back().kernel = position->first().str();
    if (plans[position->second].op)
      return emitError(entry.getLoc(),
                       "this kernel is not in the plan of its name");
    addOlderStep(plans[position->second], entry, fields, isValid);
  }
  for (const LaunchPlan &plan : plans)
    if (plan.variants.empty())
      return emitError(plan.getEntries().front().getLoc(),
                       "the launch plan has no variant");
  if (!isValid)
    return failure();
  llvm::sort(plans, [](const LaunchPlan &a, const LaunchPlan &b) {
    return a.variants.back().entry->isBeforeInBlock(b.variants.back().entry);
  });
  return plans;
}

SmallVector<gpu::GPUFuncOp> LaunchPlan::getEntries() const {
  return llvm::map_to_vector(llvm::concat<const Launch>(variants, after),
                             [](const Launch &launch) { return launch.entry; });
}

/// Gives null for a list that says no more than `usual`.
static ArrayAttr toList(Builder builder, ArrayRef<Expr> exprs,
                        ArrayRef<Expr> usual = {}) {
  auto convert = [&](ArrayRef<Expr> list) {
    return builder.getArrayAttr(
        llvm::map_to_vector(list, [&](const Expr &expr) -> Attribute {
          return toAttribute(builder.getContext(), expr);
        }));
  };
  return convert(exprs) == convert(usual) ? nullptr : convert(exprs);
}

template <typename OpT, typename... Rest>
static void writeStep(OpBuilder &builder, const Launch &launch, Rest... rest) {
  gpu::GPUFuncOp entry = launch.entry;
  Launch usual(entry);
  entry->removeAttr(olderAttrName);
  OpT::create(builder, entry.getLoc(), FlatSymbolRefAttr::get(entry),
              toList(builder, launch.grid, usual.grid),
              toList(builder, launch.block, usual.block),
              launch.sharedBytes
                  ? toAttribute(builder.getContext(), *launch.sharedBytes)
                  : nullptr,
              rest...);
}

void LaunchPlan::write() {
  if (op)
    op.erase();
  gpu::GPUFuncOp last = variants.back().entry;
  MLIRContext *context = last.getContext();
  OpBuilder builder(context);
  builder.setInsertionPointAfter(last);
  op = PlanOp::create(builder, last.getLoc(), builder.getStringAttr(kernel),
                      passes.str() == "1" ? nullptr
                                          : toAttribute(context, passes));
  builder.createBlock(&op.getSteps());
  for (const Requirement &requirement : requirements)
    RequireOp::create(builder, last.getLoc(),
                      toAttribute(context, requirement.condition),
                      builder.getStringAttr(requirement.message));
  for (const Launch &launch : variants)
    writeStep<VariantOp>(builder, launch, toList(builder, launch.conditions));
  for (const Launch &launch : after)
    writeStep<AfterOp>(builder, launch);
}

void LaunchPlan::erase() {
  if (op)
    op.erase();
  for (gpu::GPUFuncOp entry : getEntries())
    entry.erase();
}

bool gpuatomic::followsPlan(gpu::GPUFuncOp kernel) {
  return isa<FollowPlanOp>(kernel.front().front());
}

BlockArgument gpuatomic::appendArgument(gpu::GPUFuncOp entry, Type type,
                                        StringRef attrName, const Expr &expr) {
  Builder builder(entry);
  unsigned position = entry.getNumArguments();
  NamedAttribute attr(attrName, toAttribute(entry.getContext(), expr));
  (void)entry.insertArgument(position, type, builder.getDictionaryAttr(attr),
                             entry.getLoc());
  return entry.getArgument(position);
}

void gpuatomic::adoptKnownSizes(gpu::GPUFuncOp kernel) {
  for (StringAttr name : {kernel.getKnownBlockSizeAttrName(),
                          kernel.getKnownGridSizeAttrName()}) {
    Attribute sizes = kernel->removeDiscardableAttr("gpu." + name.str());
    if (sizes && !kernel->hasAttr(name))
      kernel->setAttr(name, sizes);
  }
}

gpu::GPUFuncOp gpuatomic::cloneKernel(gpu::GPUFuncOp kernel, const Twine &name,
                                      SymbolTable &symbols) {
  gpu::GPUFuncOp copy = kernel.clone();
  copy.setName(name.str());
  adoptKnownSizes(copy);
  for (StringRef bound : {"nvvm.maxntid", "nvvm.reqntid"})
    copy->removeDiscardableAttr(bound);
  symbols.insert(copy, kernel->getIterator());
  return copy;
}
