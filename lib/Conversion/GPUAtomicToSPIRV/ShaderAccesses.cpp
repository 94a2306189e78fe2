//===- ShaderAccesses.cpp - Plain accesses that Vulkan gets wrong ---------===//

#include "Conversion/GPUAtomicToSPIRV/ShaderAccesses.h"

#include "Conversion/MemRefToPointers/Descriptor.h"
#include "IR/Collect.h"
#include "Transforms/Lanes.h"
#include "gpuatomic/IR/Ops.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace gpuatomic;

/// The bits of each piece of an access, or 0 if it needs no pieces.
static unsigned getPieceBits(Type type, std::optional<uint64_t> alignment) {
  bool isUnaligned =
      type.isIntOrFloat() && alignment && 8 * *alignment < getStorageBits(type);
  return isUnaligned ? 8 * *alignment : 0;
}

void gpuatomic::splitUnalignedAccesses(Operation *root) {
  IRRewriter rewriter(root->getContext());
  for (auto load : collect<LLVM::LoadOp>(root)) {
    unsigned bits = getPieceBits(load.getType(), load.getAlignment());
    if (bits == 0 || load.getVolatile_())
      continue;
    rewriter.setInsertionPoint(load);
    Emitter emit(rewriter, load.getLoc());
    unsigned width = getStorageBits(load.getType());
    Value all = emit.constant(emit.getInt(width), 0);
    for (unsigned low = 0; low < width; low += bits) {
      Value piece = emit.create<LLVM::LoadOp>(
          emit.getInt(bits),
          addBytes(emit, load.getAddr(), emit.index(low / 8)));
      all = emit.bitOr(all, emit.shl(emit.resize(piece, all.getType()), low));
    }
    rewriter.replaceOp(load, emit.fromBits(all, load.getType()));
  }
  for (auto store : collect<LLVM::StoreOp>(root)) {
    unsigned bits =
        getPieceBits(store.getValue().getType(), store.getAlignment());
    if (bits == 0 || store.getVolatile_())
      continue;
    rewriter.setInsertionPoint(store);
    Emitter emit(rewriter, store.getLoc());
    Value all = emit.toBits(store.getValue());
    for (unsigned low = 0; low < getStorageBits(all.getType()); low += bits)
      emit.create<LLVM::StoreOp>(
          emit.resize(emit.shr(all, low), emit.getInt(bits)),
          addBytes(emit, store.getAddr(), emit.index(low / 8)));
    store.erase();
  }
}

void gpuatomic::hideUniformAddresses(Operation *root) {
  root->walk([](Operation *op) {
    if (!isa<LLVM::LoadOp, LoadOp>(op) ||
        isa<FunctionOpInterface>(op->getParentOp()))
      return;
    OpOperand &address = op->getOpOperand(0);
    OpBuilder builder(op);
    Emitter emit(builder, op->getLoc());
    Value zero = emit.shr(getLane(emit), 20);
    address.set(addBytes(emit, address.get(), zero));
  });
}
