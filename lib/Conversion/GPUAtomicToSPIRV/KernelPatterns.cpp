//===- KernelPatterns.cpp - A kernel's threads, bits and math -------------===//
//
// What upstream's conversions lack, or get wrong for a target's environment.
//
//===----------------------------------------------------------------------===//

#include "Conversion/GPUAtomicToSPIRV/Speller.h"

#include "Transforms/Emitter.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace gpuatomic;

std::string gpuatomic::getBlockSizeName(unsigned dimension) {
  return "gpuatomic.block_size." + std::to_string(dimension);
}

static LogicalResult spellBlockSize(Speller &spell, gpu::BlockDimOp op) {
  if (!spell.isShader)
    return failure();
  auto name = FlatSymbolRefAttr::get(
      op.getContext(),
      getBlockSizeName(static_cast<unsigned>(op.getDimension())));
  return spell.replace(
      spell.create<spirv::ReferenceOfOp>(spell.getInt(32), name));
}

/// Vulkan's own global id has 32 bits, and a grid may have more threads.
static LogicalResult spellGlobalId(Speller &spell, gpu::GlobalIdOp op) {
  if (!spell.isShader)
    return failure();
  Emitter emit(spell.rewriter, op.getLoc());
  Value block = emit.create<gpu::BlockIdOp>(op.getDimension());
  Value first =
      emit.mul(block, emit.create<gpu::BlockDimOp>(op.getDimension()));
  spell.rewriter.replaceOp(
      op, emit.add(first, emit.create<gpu::ThreadIdOp>(op.getDimension())));
  return success();
}

/// Upstream's barrier leaves global memory unordered.
static LogicalResult spellBarrier(Speller &spell, gpu::BarrierOp op) {
  spell.rewriter.replaceOpWithNewOp<spirv::ControlBarrierOp>(
      op, spirv::Scope::Workgroup, spirv::Scope::Workgroup,
      spell.getSemantics(Order::AcqRel));
  return success();
}

/// Counts by 32-bit words, which is all that Vulkan counts.
static LogicalResult spellBitCount(Speller &spell, Operation *op) {
  Value value = spell.operands[0];
  Type type = value.getType(), i32 = spell.getInt(32);
  if (!type.isInteger())
    return failure();
  Emitter emit(spell.rewriter, op->getLoc());
  unsigned bits = type.getIntOrFloatBitWidth();
  if (isa<math::CountLeadingZerosOp>(op)) {
    for (unsigned shift = 1; shift < bits; shift *= 2)
      value = emit.bitOr(value, emit.shr(value, shift));
    value = emit.bitNot(value);
  } else if (isa<math::CountTrailingZerosOp>(op)) {
    Value below = emit.sub(value, 1);
    value = emit.bitAnd(below, emit.bitNot(value));
  }
  Value count = emit.constant(i32, 0);
  for (unsigned low = 0; low < bits; low += 32)
    count = emit.add(count, spell.create<spirv::BitCountOp>(
                                emit.resize(emit.shr(value, low), i32)));
  return spell.replace(count);
}

static LogicalResult spellExp2(Speller &spell, math::Exp2Op op) {
  Type type = spell.operands[0].getType();
  Emitter emit(spell.rewriter, op.getLoc());
  Attribute two = FloatAttr::get(getElementTypeOrSelf(type), 2.0);
  if (auto vector = dyn_cast<VectorType>(type))
    two = SplatElementsAttr::get(vector, two);
  Value base = emit.constant(cast<TypedAttr>(two));
  if (spell.isShader)
    return spell.replace(spell.create<spirv::GLPowOp>(base, spell.operands[0]));
  return spell.replace(spell.create<spirv::CLPowOp>(base, spell.operands[0]));
}

static LogicalResult spellTrunc(Speller &spell, math::TruncOp op) {
  Value magnitude =
      spell.create<math::FloorOp>(spell.create<math::AbsFOp>(op.getOperand()));
  spell.rewriter.replaceOpWithNewOp<math::CopySignOp>(op, magnitude,
                                                      op.getOperand());
  return success();
}

void gpuatomic::populateKernelPatterns(const SPIRVTypeConverter &converter,
                                       RewritePatternSet &patterns) {
  addSpelling<math::Exp2Op>(converter, patterns, spellExp2);
  addSpelling<math::TruncOp>(converter, patterns, spellTrunc);
  // A last resort, for the flavour that has no instruction.
  populateMathPolynomialApproximationPatterns(
      patterns,
      [](StringRef name) {
        return llvm::is_contained({"math.atan2", "math.cbrt", "math.erf"},
                                  name);
      },
      /*benefit=*/0);

  addSpelling<gpu::BlockDimOp>(converter, patterns, spellBlockSize);
  addSpelling<gpu::GlobalIdOp>(converter, patterns, spellGlobalId);
  addSpelling<gpu::BarrierOp>(converter, patterns, spellBarrier);
  addSpelling<math::CtPopOp, math::CountLeadingZerosOp,
              math::CountTrailingZerosOp>(converter, patterns, spellBitCount);
}
