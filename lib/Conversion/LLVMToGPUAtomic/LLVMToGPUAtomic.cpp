//===- LLVMToGPUAtomic.cpp - Raising the llvm dialect's atomics -----------===//

#include "Conversion/LLVMToGPUAtomic/Kernels.h"
#include "IR/LLVMNames.h"
#include "Transforms/Combine.h"
#include "Transforms/PassDetail.h"
#include "gpuatomic/Conversion/Passes.h"
#include "mlir/Dialect/Ptr/IR/PtrOps.h"
#include "llvm/ADT/TypeSwitch.h"

namespace gpuatomic {
#define GEN_PASS_DEF_CONVERTLLVMTOGPUATOMICPASS
#include "gpuatomic/Conversion/Passes.h.inc"
} // namespace gpuatomic

using namespace mlir;
using namespace gpuatomic;

/// Takes the enum of the llvm dialect, or of the ptr dialect.
template <typename Ordering>
static Order readOrder(Ordering ordering) {
  return symbolizeOrder(stringifyEnum(ordering)).value_or(Order::Relaxed);
}

template <typename OpT>
static FailureOr<Scope> readScope(OpT op) {
  llvm::Expected<Scope> scope = readSyncScope(op.getSyncscope().value_or(""));
  if (!scope)
    return emitError(op.getLoc(), llvm::toString(scope.takeError()));
  return *scope;
}

template <typename OpT, typename Ordering>
static FailureOr<Cell> readCell(OpT op, Value pointer, Type type,
                                Ordering ordering) {
  if (!isAtomicType(type) || getStorageBits(type) > 128)
    return emitError(op.getLoc())
           << "an atomic cannot be on " << type
           << "; those of a GPU have 8, 16, 32, 64 or 128 bits";
  if (!getDeclaredSpace(pointer.getType()))
    return emitError(op.getLoc())
           << "an atomic needs global, workgroup, private or generic memory, "
              "which "
           << pointer.getType() << " is not in";
  uint64_t bytes = getStorageBits(type) / 8;
  if (llvm::Error error = checkAtomicAlignment(
          bytes, std::optional<uint64_t>(op.getAlignment()).value_or(bytes)))
    return emitError(op.getLoc(), llvm::toString(std::move(error)));
  FailureOr<Scope> scope = readScope(op);
  if (failed(scope))
    return failure();
  Cell cell(pointer, {}, *scope, readOrder(ordering));
  cell.isVolatile = op.getVolatile_();
  return cell;
}

// LLVM's vector is atomic as a whole, and the dialect's element by element. So
// a vector goes as one integer.

static Type getWholeType(Emitter &emit, Type type) {
  return isa<VectorType>(type) ? emit.getInt(getStorageBits(type)) : type;
}

static Value toWhole(Emitter &emit, Value value) {
  Type whole = getWholeType(emit, value.getType());
  if (whole == value.getType())
    return value;
  return emit.create<vector::ExtractOp>(
      emit.create<vector::BitCastOp>(VectorType::get(1, whole), value), 0);
}

static Value fromWhole(Emitter &emit, Value whole, Type type) {
  if (whole.getType() == type)
    return whole;
  return emit.create<vector::BitCastOp>(
      type, emit.create<vector::BroadcastOp>(
                VectorType::get(1, whole.getType()), whole));
}

static Value buildModify(Emitter &emit, Kind kind, Value value,
                         const Cell &cell) {
  auto type = dyn_cast<VectorType>(value.getType());
  if (!type || kind == Kind::Assign)
    return emit.create<ModifyOp>(kind, toWhole(emit, value), cell);
  return emit.create<UpdateOp>(getWholeType(emit, type), cell, [&](Value bits) {
    Value current = fromWhole(emit, bits, type);
    Emitter::Values lanes;
    for (int64_t i = 0; i < type.getNumElements(); ++i) {
      Value own = emit.create<vector::ExtractOp>(current, i);
      lanes.push_back(buildCombine(emit, kind, own,
                                   emit.create<vector::ExtractOp>(value, i)));
    }
    return toWhole(emit, emit.create<vector::FromElementsOp>(type, lanes));
  });
}

namespace {
class Raiser {
public:
  explicit Raiser(Operation *op) : rewriter(op), emit(rewriter, op->getLoc()) {}

  LogicalResult raise(LLVM::AtomicRMWOp op);
  LogicalResult raise(LLVM::AtomicCmpXchgOp op);
  LogicalResult raise(LLVM::FenceOp op);
  template <typename OpT>
  LogicalResult raiseLoad(OpT op);
  template <typename OpT>
  LogicalResult raiseStore(OpT op);

private:
  /// A result that had no use gets none, so that its atomic can be cheaper.
  LogicalResult replace(Operation *op, Value whole) {
    if (op->use_empty())
      rewriter.eraseOp(op);
    else
      rewriter.replaceOp(op,
                         fromWhole(emit, whole, op->getResult(0).getType()));
    return success();
  }

  IRRewriter rewriter;
  Emitter emit;
};
} // namespace

LogicalResult Raiser::raise(LLVM::AtomicRMWOp op) {
  FailureOr<Cell> cell =
      readCell(op, op.getPtr(), op.getType(), op.getOrdering());
  if (failed(cell))
    return failure();
  Kind kind = *readLLVMKind(stringifyEnum(op.getBinOp()).ltrim('_'));
  return replace(op, buildModify(emit, kind, op.getVal(), *cell));
}

LogicalResult Raiser::raise(LLVM::AtomicCmpXchgOp op) {
  FailureOr<Cell> cell =
      readCell(op, op.getPtr(), op.getCmp().getType(), op.getSuccessOrdering());
  if (failed(cell))
    return failure();
  auto exchange =
      emit.create<CompareExchangeOp>(op.getCmp(), op.getVal(), *cell);
  exchange.setFailure(readOrder(op.getFailureOrdering()));
  // SPIR-V has no conversion for a struct, so each use gets its part.
  for (Operation *user : llvm::make_early_inc_range(op->getUsers()))
    if (auto part = dyn_cast<LLVM::ExtractValueOp>(user))
      rewriter.replaceOp(part, exchange->getResult(part.getPosition()[0]));
  if (op->use_empty())
    return replace(op, nullptr);
  Value pair = emit.create<LLVM::PoisonOp>(op.getType());
  for (OpResult part : exchange->getResults())
    pair = emit.create<LLVM::InsertValueOp>(pair, part, part.getResultNumber());
  return replace(op, pair);
}

LogicalResult Raiser::raise(LLVM::FenceOp op) {
  FailureOr<Scope> scope = readScope(op);
  if (succeeded(scope))
    rewriter.replaceOpWithNewOp<FenceOp>(op, *scope,
                                         readOrder(op.getOrdering()));
  return scope;
}

template <typename OpT>
LogicalResult Raiser::raiseLoad(OpT op) {
  if (op.getOrdering() == decltype(op.getOrdering())::not_atomic)
    return success();
  FailureOr<Cell> cell =
      readCell(op, op->getOperand(0), op.getType(), op.getOrdering());
  if (failed(cell))
    return failure();
  return replace(op,
                 emit.create<LoadOp>(getWholeType(emit, op.getType()), *cell));
}

template <typename OpT>
LogicalResult Raiser::raiseStore(OpT op) {
  if (op.getOrdering() == decltype(op.getOrdering())::not_atomic)
    return success();
  FailureOr<Cell> cell = readCell(op, op->getOperand(1),
                                  op.getValue().getType(), op.getOrdering());
  if (succeeded(cell))
    rewriter.replaceOpWithNewOp<StoreOp>(op, toWhole(emit, op.getValue()),
                                         *cell);
  return cell;
}

static LogicalResult raiseAtomic(Operation *op) {
  Raiser raiser(op);
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case<LLVM::AtomicRMWOp, LLVM::AtomicCmpXchgOp, LLVM::FenceOp>(
          [&](auto atomic) { return raiser.raise(atomic); })
      .Case<LLVM::LoadOp, ptr::LoadOp>(
          [&](auto load) { return raiser.raiseLoad(load); })
      .Case<LLVM::StoreOp, ptr::StoreOp>(
          [&](auto store) { return raiser.raiseStore(store); })
      .DefaultUnreachable();
}

namespace {
struct ConvertLLVMToGPUAtomic
    : gpuatomic::impl::ConvertLLVMToGPUAtomicPassBase<ConvertLLVMToGPUAtomic> {
  void runOnOperation() override {
    raiseDescriptors(getOperation());
    SmallVector<Operation *> ops = collect<Operation *>(getOperation());
    llvm::erase_if(ops, [](Operation *op) {
      return !isa<LLVM::AtomicRMWOp, LLVM::AtomicCmpXchgOp, LLVM::FenceOp,
                  LLVM::LoadOp, ptr::LoadOp, LLVM::StoreOp, ptr::StoreOp>(op);
    });
    for (Operation *op : ops)
      if (failed(raiseAtomic(op)))
        signalPassFailure();
  }
};
} // namespace
