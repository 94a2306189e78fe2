//===- Descriptors.cpp - The fields of a memref's descriptor --------------===//

#include "Conversion/LLVMToGPUAtomic/Kernels.h"

#include "IR/Marks.h"
#include "Transforms/Emitter.h"
#include "Transforms/PassDetail.h"
#include "gpuatomic/Analysis/Spaces.h"

using namespace mlir;
using namespace gpuatomic;

namespace {
enum Field : uint8_t { Allocated, Aligned, Offset, Sizes, Strides };
} // namespace

static Value buildPointer(Emitter &emit, Value memref, Type type) {
  Type named = type;
  if (getSpaces(memref) == Space::Global)
    named = LLVM::LLVMPointerType::get(type.getContext(),
                                       getAddressSpace(Space::Global));
  Value address = emit.create<arith::IndexCastOp>(
      emit.getInt(64),
      emit.create<memref::ExtractAlignedPointerAsIndexOp>(memref));
  auto pointer = emit.create<LLVM::IntToPtrOp>(named, address);
  pointer->setAttr(basedAttrName, emit.builder.getUnitAttr());
  return emit.fold<LLVM::AddrSpaceCastOp>(type, pointer);
}

/// Gives null for a whole array of sizes or strides.
static Value buildField(Emitter &emit, Value memref, LLVM::ExtractValueOp op) {
  ArrayRef<int64_t> position = op.getPosition();
  if (position[0] <= Aligned)
    return buildPointer(emit, memref, op.getType());
  if (!op.getType().isInteger())
    return nullptr;
  auto metadata = emit.create<memref::ExtractStridedMetadataOp>(memref);
  Value field = position[0] == Offset  ? Value(metadata.getOffset())
                : position[0] == Sizes ? metadata.getSizes()[position[1]]
                                       : metadata.getStrides()[position[1]];
  return emit.resize(field, op.getType(), /*isSigned=*/true);
}

static bool isDescriptorCast(UnrealizedConversionCastOp op) {
  if (op.getNumOperands() != 1 || op.getNumResults() != 1)
    return false;
  auto memref = dyn_cast<MemRefType>(op.getOperand(0).getType());
  auto descriptor = dyn_cast<LLVM::LLVMStructType>(op.getType(0));
  if (!memref || !descriptor || !memref.isStrided() ||
      descriptor.getBody().size() != (memref.getRank() ? 5 : 3))
    return false;
  ArrayRef<Type> fields = descriptor.getBody();
  return llvm::all_of(fields.take_front(Offset),
                      llvm::IsaPred<LLVM::LLVMPointerType>) &&
         llvm::all_of(fields.drop_front(Sizes), [&](Type type) {
           return type ==
                  LLVM::LLVMArrayType::get(fields[Offset], memref.getRank());
         });
}

void gpuatomic::raiseDescriptors(Operation *root) {
  IRRewriter rewriter(root->getContext());
  for (auto cast : collect<UnrealizedConversionCastOp>(root)) {
    if (!isDescriptorCast(cast))
      continue;
    for (Operation *user : llvm::make_early_inc_range(cast->getUsers())) {
      rewriter.setInsertionPoint(user);
      Emitter emit(rewriter, user->getLoc());
      auto read = dyn_cast<LLVM::ExtractValueOp>(user);
      if (Value field =
              read ? buildField(emit, cast.getOperand(0), read) : nullptr)
        rewriter.replaceOp(read, field);
    }
    if (cast.use_empty())
      cast.erase();
  }
}
