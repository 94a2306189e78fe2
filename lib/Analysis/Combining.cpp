//===- Combining.cpp - When operands may be merged ------------------------===//

#include "Analysis/Combining.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace gpuatomic;

bool gpuatomic::needsExactSum(Operation *op) {
  auto modify = dyn_cast<ModifyOp>(op);
  auto update = dyn_cast<UpdateOp>(op);
  // The other kinds give the same result in any order.
  bool isMarked =
      modify ? modify.getReproducible() &&
                   llvm::is_contained({Kind::AddF, Kind::SubF, Kind::MulF},
                                      modify.getKind())
             : update && update.getReproducible();
  // One thread's own updates come in one order.
  return isMarked && getSpaces(cast<AccessOp>(op)) != Space::Private;
}

std::optional<Kind> gpuatomic::getCombiningKind(Kind kind) {
  switch (kind) {
  case Kind::SubI:
    return Kind::AddI;
  case Kind::SubF:
    return Kind::AddF;
  case Kind::NandI:
  case Kind::IncWrap:
  case Kind::DecWrap:
  case Kind::SubUCond:
  case Kind::SubUSat:
  case Kind::Assign:
    return std::nullopt;
  default:
    return kind;
  }
}

std::optional<Kind> gpuatomic::getKindOnByte(Kind kind) {
  // As a signed number, true is -1.
  if (llvm::is_contained({Kind::OrI, Kind::MaxU, Kind::MinS}, kind))
    return Kind::OrI;
  if (llvm::is_contained({Kind::AndI, Kind::MulI, Kind::MinU, Kind::MaxS},
                         kind))
    return Kind::AndI;
  if (llvm::is_contained({Kind::XOrI, Kind::AddI, Kind::SubI}, kind))
    return Kind::XOrI;
  return kind == Kind::Assign ? std::optional(kind) : std::nullopt;
}

Type gpuatomic::getPartialType(Type cellType) {
  if (getStorageBits(cellType) >= 32)
    return cellType;
  Builder builder(cellType.getContext());
  return cellType.isInteger() ? Type(builder.getI32Type())
                              : builder.getF32Type();
}

StringRef gpuatomic::getCombiningObstacle(ModifyOp op, const Target &target) {
  std::optional<Kind> kind = getCombiningKind(op.getKind());
  if (!kind)
    return "the kind is not associative";
  if (!op.getType().isIntOrIndexOrFloat() || op.getView() != View::Element)
    return "only scalars are combined";
  if (op.getType().isInteger(1) || op.getType().isInteger(128))
    return "only scalars of 8 to 64 bits are combined";
  if (op.getIsVolatile())
    return "the op is volatile";
  if (needsExactSum(op))
    return "the sum must be exact";
  bool rounds = kind == Kind::AddF || kind == Kind::MulF;
  bool mustKeepOrder = rounds && !op.hasFastMath(arith::FastMathFlags::reassoc);
  if (op.getOrder() != Order::Relaxed)
    return mustKeepOrder ? "the op is ordered and rounds; --assume-relaxed "
                           "--reassociate would combine them first"
                         : "the op is ordered; --assume-relaxed would combine "
                           "them first";
  if (mustKeepOrder)
    return "each step rounds; --reassociate would combine them first";
  if (rounds && op.getSubnormals() == Subnormals::Preserve &&
      !keepsSubnormals(op.getType(), target))
    return "the target's arithmetic would flush subnormals";
  return "";
}

unsigned gpuatomic::getPackingWidth(ModifyOp op, const Target &target) {
  if (!op.use_empty() || op.getOrder() != Order::Relaxed ||
      op.getView() != View::Element || op.getIsVolatile())
    return 1;
  auto memref = dyn_cast<MemRefType>(op.getBase().getType());
  if (memref && (memref.getRank() == 0 || !memref.isLastDimUnitStride()))
    return 1;
  Request request = Request::of(op);
  request.kind = getCombiningKind(request.kind).value_or(request.kind);
  return request.kind == Kind::AddF ? getWidestAdd(request, target) : 1;
}

bool gpuatomic::canReadFirst(AccessOp op, const Target &target) {
  Request request = Request::of(op);
  if (auto exchange = dyn_cast<CompareExchangeOp>(*op)) {
    if (exchange.getFailureOrder() != Order::Relaxed)
      return false;
  } else if (request.order != Order::Relaxed ||
             !llvm::is_contained({Kind::AndI, Kind::OrI, Kind::MinS, Kind::MinU,
                                  Kind::MaxS, Kind::MaxU, Kind::MinimumF,
                                  Kind::MaximumF, Kind::MinNumF, Kind::MaxNumF},
                                 request.kind)) {
    return false;
  }
  // A loop starts with a load of its own.
  if (op.getIsVolatile() || op.getView() != View::Element ||
      op->hasAttr(spreadAttrName) || !request.type.isIntOrFloat() ||
      !llvm::is_contained({32U, 64U}, getStorageBits(request.type)) ||
      chooseStrategy(request, target).needsLoop())
    return false;
  request.access = Request::Access::Load;
  request.order = Order::Relaxed;
  return chooseStrategy(request, target).method == Method::Native;
}

UpdateTraits gpuatomic::getUpdateTraits(ModifyOp op, const Target &target) {
  Request request = Request::of(op);
  Strategy own = chooseStrategy(request, target);
  UpdateTraits traits;
  traits.combiningObstacle = getCombiningObstacle(op, target);
  traits.isResultUsed = request.resultUsed;
  traits.hasConstantOperand = matchPattern(op.getValue(), m_Constant());
  traits.isFinal = op->hasAttr(spreadAttrName);
  traits.adds = op.getKind() == Kind::AddI || op.getKind() == Kind::AddF;
  traits.cellBytes = getStorageBits(op.getType()) / 8;
  traits.isOneInstruction = own.method <= Method::MaskedWord;
  traits.retries = own.retries();
  traits.packingWidth = getPackingWidth(op, target);
  traits.canReadFirst = canReadFirst(AccessOp(op), target);
  request.kind = getCombiningKind(op.getKind()).value_or(op.getKind());
  traits.family = {static_cast<unsigned>(request.kind),
                   op.getType().getAsOpaquePointer()};
  if (!traits.combiningObstacle.empty())
    return traits;

  request.type = getPartialType(op.getType());
  request.spaces = Space::Workgroup;
  request.scope = Scope::Workgroup;
  Strategy local = chooseStrategy(request, target);
  traits.isIntegerSum = request.kind == Kind::AddI;
  traits.partialBytes = getStorageBits(request.type) / 8;
  // A table under one lock would be slower than none.
  if (local.isSupported() && local.method != Method::DriverLock)
    traits.inWorkgroup =
        local.retries() ? Support::DriverLoop : Support::Native;
  return traits;
}
