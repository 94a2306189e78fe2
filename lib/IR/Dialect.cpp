//===- Dialect.cpp - The gpuatomic dialect and its attributes -------------===//

#include "gpuatomic/IR/Ops.h"

#include "IR/Bytecode.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Transforms/InliningUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace gpuatomic;

#include "gpuatomic/IR/Dialect.cpp.inc"
#include "gpuatomic/IR/Enums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "gpuatomic/IR/Attributes.cpp.inc"

namespace {
struct InlineEverything : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final {
    return true;
  }
  bool isLegalToInline(Region *, Region *source, bool,
                       IRMapping &) const final {
    return source->hasOneBlock();
  }
};
} // namespace

void GPUAtomicDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "gpuatomic/IR/Ops.cpp.inc"
      >();
  addAttributes<
#define GET_ATTRDEF_LIST
#include "gpuatomic/IR/Attributes.cpp.inc"
      >();
  addInterfaces<BytecodeInterface, InlineEverything>();
}

LogicalResult GPUAtomicDialect::verifyOperationAttribute(Operation *op,
                                                         NamedAttribute attr) {
  if (attr.getName() == TargetAttr::attributeName &&
      !isa<TargetAttr>(attr.getValue()))
    return op->emitError() << attr.getName() << " must be a #gpuatomic.target";
  return success();
}

Order gpuatomic::join(Order a, Order b) {
  if (a == Order::SeqCst || b == Order::SeqCst)
    return Order::SeqCst;
  if (a == b || b == Order::Relaxed)
    return a;
  return a == Order::Relaxed ? b : Order::AcqRel;
}

bool gpuatomic::isFloatKind(Kind kind) {
  return kind >= Kind::AddF && kind <= Kind::MaxNumF;
}

/// Unlike `loadTarget`, reads no file: IR means the same on every machine.
static llvm::Expected<Target> readDescription(StringRef description) {
  if (description.ltrim().starts_with("{"))
    return Target::fromJSON(description);
  return getPreset(description);
}

LogicalResult TargetAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 StringRef description) {
  if (llvm::Error error = readDescription(description).takeError())
    return emitError() << llvm::toString(std::move(error));
  return success();
}

TargetAttr TargetAttr::get(MLIRContext *context, const Target &target) {
  return get(context, target.toJSON());
}

Target TargetAttr::getTarget() const {
  return llvm::cantFail(readDescription(getDescription()));
}
