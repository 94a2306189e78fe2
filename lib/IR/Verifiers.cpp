//===- Verifiers.cpp - What makes each op valid ---------------------------===//

#include "gpuatomic/IR/Ops.h"

#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/CallInterfaces.h"

using namespace mlir;
using namespace gpuatomic;

static LogicalResult verifyLocation(Operation *op, Value base,
                                    ValueRange indices) {
  auto memref = dyn_cast<MemRefType>(base.getType());
  size_t rank = memref ? memref.getRank() : 0;
  if (indices.size() != rank)
    return op->emitOpError()
           << "needs " << rank << " indices for " << base.getType()
           << ", but has " << indices.size();
  if (!getDeclaredSpace(base.getType()))
    return op->emitOpError()
           << "needs global, workgroup, private or generic memory, but "
           << base.getType() << " is in another space";
  return success();
}

/// Tells whether an op of type `type` can access an `element` through `view`.
static bool canView(Type type, Type element, View view) {
  switch (view) {
  case View::Element:
    return type == element || getElementTypeOrSelf(type) == element;
  case View::Bits:
    return type.isInteger() &&
           (element.isIndex() ||
            getStorageBits(type) == getStorageBits(element));
  case View::Word:
    return type.isInteger(32) && getStorageBits(element) < 32;
  case View::Real:
  case View::Imag:
    return isa<ComplexType>(element) && getStorageBits(element) == 128 &&
           getStorageBits(type) == 64;
  }
  llvm_unreachable("unknown view");
}

static LogicalResult verifyAccess(AccessOp op) {
  if (failed(verifyLocation(op, op.getBase(), op.getIndices())))
    return failure();
  Type baseType = op.getBase().getType();
  Type type = op.getAccessType();

  Space declared = *getDeclaredSpace(baseType);
  if (op.getSpace() && declared != Space::Generic && op.getSpace() != declared)
    return op.emitOpError() << "has space(" << stringifyEnum(*op.getSpace())
                            << "), but its location is in "
                            << stringifyEnum(declared) << " memory";
  if (op.getView() != View::Element && !type.isIntOrFloat())
    return op.emitOpError() << "needs an integer or a float for a view";
  if (op.getView() == View::Word && !type.isInteger(32))
    return op.emitOpError() << "needs i32 for view(word)";

  auto memref = dyn_cast<MemRefType>(baseType);
  if (!memref)
    return success();
  if (!canView(type, memref.getElementType(), op.getView()))
    return op.emitOpError()
           << "has type " << type
           << ", which does not match the element type of " << memref;
  if (isa<VectorType>(memref.getElementType()))
    return op.emitOpError() << "needs a memref of a vector's element, not of "
                            << memref.getElementType();
  if (isa<VectorType>(type) && memref.getRank() == 0)
    return op.emitOpError() << "needs a dimension to lay a vector along";
  return success();
}

static bool suits(Kind kind, Type type) {
  if (kind == Kind::Assign)
    return true;
  if (isa<ComplexType>(type))
    return kind == Kind::AddF || kind == Kind::SubF || kind == Kind::MulF;
  Type element = getElementTypeOrSelf(type);
  return isFloatKind(kind) ? isa<FloatType>(element) : element.isIntOrIndex();
}

LogicalResult ModifyOp::verify() {
  if (!suits(getKind(), getType()))
    return emitOpError() << "cannot apply " << stringifyEnum(getKind())
                         << " to " << getType();
  return verifyAccess(*this);
}

LogicalResult CompareExchangeOp::verify() {
  Order onFailure = getFailureOrder();
  if (onFailure == Order::Release || onFailure == Order::AcqRel)
    return emitOpError() << "cannot have failure(" << stringifyEnum(onFailure)
                         << "): a failed exchange writes nothing to release";
  if (isa<VectorType>(getAccessType()))
    return emitOpError() << "cannot take a vector, which is only atomic "
                            "element by element";
  return verifyAccess(*this);
}

LogicalResult LoadOp::verify() {
  if (getOrder() == Order::Release || getOrder() == Order::AcqRel)
    return emitOpError() << "cannot have order(" << stringifyEnum(getOrder())
                         << "): a load writes nothing to release";
  return verifyAccess(*this);
}

LogicalResult StoreOp::verify() {
  if (getOrder() == Order::Acquire || getOrder() == Order::AcqRel)
    return emitOpError() << "cannot have order(" << stringifyEnum(getOrder())
                         << "): a store reads nothing to acquire";
  return verifyAccess(*this);
}

LogicalResult UpdateOp::verify() {
  if (isa<VectorType>(getType()) || isPointerType(getType()))
    return emitOpError()
           << "cannot take " << getType()
           << "; it takes an integer, a float or a complex number";
  return verifyAccess(*this);
}

LogicalResult UpdateOp::verifyRegions() {
  Block *body = getBody();
  if (body->getNumArguments() != 1 ||
      body->getArgument(0).getType() != getType())
    return emitOpError() << "needs a region with one argument of type "
                         << getType();
  Value yielded = cast<YieldOp>(body->getTerminator()).getValue();
  if (!yielded || yielded.getType() != getType())
    return emitOpError() << "must yield a value of type " << getType();

  // A call is judged by its body, once that is inlined.
  WalkResult walk = body->walk([](Operation *op) {
    if (isa<CallOpInterface>(op) ||
        op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() ||
        isMemoryEffectFree(op))
      return WalkResult::advance();
    op->emitOpError() << "has memory effects, but the region of a "
                         "gpuatomic.update may run many times";
    return WalkResult::interrupt();
  });
  return failure(walk.wasInterrupted());
}

LogicalResult AddressOp::verify() {
  return verifyLocation(*this, getBase(), getIndices());
}

LogicalResult InSpaceOp::verify() {
  if (getSpace() == Space::Generic || getSpace() == Space::Cluster)
    return emitOpError() << "tests for global, workgroup or private memory";
  return success();
}
