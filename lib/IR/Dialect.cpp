//===- Dialect.cpp - The gpuatomic dialect and its attributes -------------===//

#include "gpuatomic/IR/Ops.h"

#include "IR/Bytecode.h"
#include "IR/Exprs.h"
#include "IR/Marks.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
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
  declarePromisedInterface<gpu::TargetAttrInterface, TargetAttr>();
}

LogicalResult GPUAtomicDialect::verifyOperationAttribute(Operation *op,
                                                         NamedAttribute attr) {
  if (attr.getName() == TargetAttr::attributeName &&
      !isa<TargetAttr>(attr.getValue()))
    return op->emitError() << attr.getName() << " must be a #gpuatomic.target";
  bool isMark =
      llvm::is_contained({relaxedMark, reassociateMark, reproducibleMark},
                         attr.getName().getValue());
  if (isMark && (!isa<UnitAttr>(attr.getValue()) ||
                 !isa<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(op)))
    return op->emitError()
           << attr.getName()
           << " takes no value, and marks only an atomic of the memref dialect";
  return success();
}

LogicalResult GPUAtomicDialect::verifyRegionArgAttribute(Operation *op,
                                                         unsigned, unsigned,
                                                         NamedAttribute attr) {
  if (attr.getName() != valueAttrName && attr.getName() != scratchAttrName)
    return success();
  return readExpr(op->getLoc(), attr.getValue());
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
