//===- StripAttributes.cpp - Leaves no note of ours -----------------------===//

#include "Transforms/PassDetail.h"
#include "gpuatomic/Transforms/Passes.h"

namespace gpuatomic {
#define GEN_PASS_DEF_STRIPATTRIBUTESPASS
#include "gpuatomic/Transforms/Passes.h.inc"
} // namespace gpuatomic

using namespace mlir;
using namespace gpuatomic;

static SmallVector<NamedAttribute> withoutOurs(DictionaryAttr attrs) {
  return llvm::filter_to_vector(attrs.getValue(), [](NamedAttribute attr) {
    return !attr.getName().getValue().starts_with("gpuatomic.");
  });
}

static void strip(Operation *op) {
  op->setDiscardableAttrs(withoutOurs(op->getDiscardableAttrDictionary()));
  if (auto function = dyn_cast<FunctionOpInterface>(op))
    for (unsigned i = 0; i < function.getNumArguments(); ++i)
      if (DictionaryAttr attrs = function.getArgAttrDict(i))
        function.setArgAttrs(i, withoutOurs(attrs));
  auto module = dyn_cast<gpu::GPUModuleOp>(op);
  if (!module || !module.getTargetsAttr())
    return;
  auto others =
      llvm::filter_to_vector(module.getTargetsAttr(), [](Attribute target) {
        return !isa<TargetAttr>(target);
      });
  module.setTargetsAttr(
      others.empty() ? nullptr : ArrayAttr::get(op->getContext(), others));
}

namespace {
struct StripAttributes
    : gpuatomic::impl::StripAttributesPassBase<StripAttributes> {
  void runOnOperation() override { getOperation()->walk(strip); }
};
} // namespace
