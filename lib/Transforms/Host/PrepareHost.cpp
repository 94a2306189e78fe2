//===- PrepareHost.cpp - The forms that gpu-to-llvm takes -----------------===//

#include "Transforms/Emitter.h"
#include "Transforms/PassDetail.h"
#include "gpuatomic/Transforms/Passes.h"
#include "llvm/ADT/TypeSwitch.h"

namespace gpuatomic {
#define GEN_PASS_DEF_PREPAREHOSTPASS
#include "gpuatomic/Transforms/Passes.h.inc"
} // namespace gpuatomic

using namespace mlir;
using namespace gpuatomic;

static Value createToken(Emitter &emit) {
  return emit
      .create<gpu::WaitOp>(emit.builder.getType<gpu::AsyncTokenType>(),
                           ValueRange())
      .getAsyncToken();
}

static void replaceToken(Emitter &emit, gpu::AsyncOpInterface op) {
  if (Value token = op.getAsyncToken())
    token.replaceAllUsesWith(createToken(emit));
}

/// Makes `op` again, with a new token before it and after it, or with neither.
template <typename OpT>
static void setAsync(OpT op, bool isAsync) {
  OpBuilder builder(op);
  Emitter emit(builder, op.getLoc());
  replaceToken(emit, op);
  op.getAsyncDependenciesMutable().clear();
  SmallVector<Value> results = op->getResults().drop_back(!!op.getAsyncToken());
  SmallVector<Type> types(ValueRange(results).getTypes());
  if (isAsync) {
    op.addAsyncDependency(createToken(emit));
    types.push_back(builder.getType<gpu::AsyncTokenType>());
  }
  Operation *copy = builder.create(op.getLoc(), op->getName().getIdentifier(),
                                   op->getOperands(), types, op->getAttrs());
  for (auto [from, to] : llvm::zip(results, copy->getResults()))
    from.replaceAllUsesWith(to);
  op.erase();
}

/// Fills a buffer of any type and layout. Each thread takes every `step`th
/// cell.
static void fillByLaunch(gpu::MemsetOp op) {
  constexpr int64_t threads = 128, maxWorkgroups = 1024;
  OpBuilder builder(op);
  Emitter emit(builder, op.getLoc());
  replaceToken(emit, op);
  Value buffer = op.getDst(), one = emit.index(1), count = one;
  SmallVector<Value> sizes;
  for (int64_t i = 0; i < op.getDst().getType().getRank(); ++i)
    count = emit.mul(count,
                     sizes.emplace_back(emit.fold<memref::DimOp>(buffer, i)));
  Value workgroups =
      emit.min(emit.add(emit.div(count, threads), 1), maxWorkgroups);
  auto launch = emit.create<gpu::LaunchOp>(workgroups, one, one,
                                           emit.index(threads), one, one);

  builder.setInsertionPointToStart(&launch.getBody().front());
  Value step = emit.mul(launch.getGridSize().x, threads);
  emit.forEach(emit.create<gpu::GlobalIdOp>(gpu::Dimension::x), count, step,
               [&](Value cell) {
                 SmallVector<Value> indices = sizes;
                 for (Value &size : llvm::reverse(indices))
                   cell = emit.div(cell,
                                   std::exchange(size, emit.rem(cell, size)));
                 emit.create<memref::StoreOp>(op.getValue(), buffer, indices);
               });
  emit.create<gpu::TerminatorOp>();
  op.erase();
}

static void prepare(Operation *op) {
  TypeSwitch<Operation *>(op)
      .Case([](gpu::AllocOp alloc) { setAsync(alloc, !alloc.getHostShared()); })
      .Case([](gpu::LaunchFuncOp launch) { setAsync(launch, false); })
      .Case<gpu::DeallocOp, gpu::MemcpyOp>([](auto it) { setAsync(it, true); })
      .Case([](gpu::MemsetOp fill) {
        MemRefType type = fill.getDst().getType();
        Type element = type.getElementType();
        if (element.isIntOrFloat() &&
            llvm::is_contained({16U, 32U}, element.getIntOrFloatBitWidth()) &&
            type.getLayout().isIdentity())
          return setAsync(fill, true);
        fillByLaunch(fill);
      })
      .Case([](gpu::LaunchOp launch) {
        launch.getAsyncDependenciesMutable().clear();
      });
}

namespace {
struct PrepareHost : gpuatomic::impl::PrepareHostPassBase<PrepareHost> {
  void runOnOperation() override {
    llvm::for_each(collect<gpu::AsyncOpInterface>(getOperation()), prepare);
  }
};
} // namespace
