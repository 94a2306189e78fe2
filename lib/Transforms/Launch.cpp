//===- Launch.cpp - Launch plans as attributes of kernels -----------------===//

#include "Transforms/Launch.h"

#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace gpuatomic;

static constexpr StringLiteral launchAttrName = "gpuatomic.launch";

FailureOr<Expr> gpuatomic::readExpr(gpu::GPUFuncOp entry, Attribute text) {
  auto string = dyn_cast_or_null<StringAttr>(text);
  llvm::Expected<Expr> expr = Expr::parse(string ? string.getValue() : "");
  if (!expr)
    return emitError(entry.getLoc()) << "the launch plan is malformed: "
                                     << llvm::toString(expr.takeError());
  return std::move(*expr);
}

FailureOr<Launch> Launch::read(gpu::GPUFuncOp entry) {
  Launch plan;
  plan.kernel = entry.getName().str();
  plan.grid = launch::extent(Expr::Op::Grid);
  plan.block = launch::extent(Expr::Op::Block);
  auto fields = entry->getAttrOfType<DictionaryAttr>(launchAttrName);
  if (!fields)
    return plan;

  bool valid = true;
  auto getList = [&](StringRef name) {
    auto list = fields.getAs<ArrayAttr>(name);
    return list ? list.getValue() : ArrayRef<Attribute>();
  };
  auto parse = [&](Attribute text) {
    FailureOr<Expr> expr = readExpr(entry, text);
    valid &= succeeded(expr);
    return expr.value_or(0);
  };
  if (auto kernel = fields.getAs<StringAttr>("kernel"))
    plan.kernel = kernel.str();
  plan.isAfter = fields.contains("after");
  for (Attribute condition : getList("when"))
    plan.conditions.push_back(parse(condition));
  for (auto [expr, text] : llvm::zip(plan.grid, getList("grid")))
    expr = parse(text);
  for (auto [expr, text] : llvm::zip(plan.block, getList("block")))
    expr = parse(text);
  if (auto requirements = fields.getAs<DictionaryAttr>("requires"))
    for (NamedAttribute requirement : requirements)
      plan.requirements.push_back(
          {parse(requirement.getValue()), requirement.getName().str()});
  if (Attribute bytes = fields.get("shared_bytes"))
    plan.sharedBytes = parse(bytes);
  if (Attribute passes = fields.get("passes"))
    plan.passes = parse(passes);
  if (!valid)
    return failure();
  return plan;
}

void Launch::write(gpu::GPUFuncOp entry) const {
  Builder builder(entry);
  auto getList = [&](ArrayRef<Expr> exprs) {
    return builder.getArrayAttr(
        llvm::map_to_vector(exprs, [&](const Expr &expr) -> Attribute {
          return builder.getStringAttr(expr.str());
        }));
  };
  NamedAttrList fields, required;
  fields.append("kernel", builder.getStringAttr(kernel));
  if (isAfter)
    fields.append("after", builder.getUnitAttr());
  if (!conditions.empty())
    fields.append("when", getList(conditions));
  fields.append("grid", getList(grid));
  fields.append("block", getList(block));
  if (sharedBytes)
    fields.append("shared_bytes", builder.getStringAttr(sharedBytes->str()));
  for (const Requirement &requirement : requirements)
    required.set(requirement.message,
                 builder.getStringAttr(requirement.condition.str()));
  if (!required.empty())
    fields.append("requires", required.getDictionary(entry.getContext()));
  if (passes.getOp() != Expr::Op::Constant)
    fields.append("passes", builder.getStringAttr(passes.str()));
  entry->setAttr(launchAttrName, fields.getDictionary(entry.getContext()));
}

BlockArgument gpuatomic::appendArgument(gpu::GPUFuncOp entry, Type type,
                                        StringRef attrName, const Expr &expr) {
  Builder builder(entry);
  unsigned position = entry.getNumArguments();
  NamedAttribute attr(attrName, builder.getStringAttr(expr.str()));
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
