//===- KernelPatterns.cpp - A kernel's threads, bits and math -------------===//
//
// What upstream's conversions lack, or get wrong for a target's environment.
//
//===----------------------------------------------------------------------===//

#include "Conversion/GPUAtomicToSPIRV/Lowering.h"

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

static LogicalResult lowerBlockSize(Lowering &lowering, gpu::BlockDimOp op) {
  if (!lowering.isShader)
    return failure();
  auto name = FlatSymbolRefAttr::get(
      op.getContext(),
      getBlockSizeName(static_cast<unsigned>(op.getDimension())));
  return lowering.replace(
      lowering.create<spirv::ReferenceOfOp>(lowering.getInt(32), name));
}

/// Vulkan's own global id has 32 bits, and a grid may have more threads.
static LogicalResult lowerGlobalId(Lowering &lowering, gpu::GlobalIdOp op) {
  if (!lowering.isShader)
    return failure();
  Emitter emit(lowering.rewriter, op.getLoc());
  Value block = emit.create<gpu::BlockIdOp>(op.getDimension());
  Value first =
      emit.mul(block, emit.create<gpu::BlockDimOp>(op.getDimension()));
  lowering.rewriter.replaceOp(
      op, emit.add(first, emit.create<gpu::ThreadIdOp>(op.getDimension())));
  return success();
}

/// Upstream's barrier leaves global memory unordered.
static LogicalResult lowerBarrier(Lowering &lowering, gpu::BarrierOp op) {
  lowering.rewriter.replaceOpWithNewOp<spirv::ControlBarrierOp>(
      op, spirv::Scope::Workgroup, spirv::Scope::Workgroup,
      lowering.getSemantics(Order::AcqRel));
  return success();
}

/// Counts by 32-bit words, which is all that Vulkan counts.
static LogicalResult lowerBitCount(Lowering &lowering, Operation *op) {
  Value value = lowering.operands[0];
  Type type = value.getType(), i32 = lowering.getInt(32);
  if (!type.isInteger())
    return failure();
  Emitter emit(lowering.rewriter, op->getLoc());
  unsigned bits = type.getIntOrFloatBitWidth();
  if (isa<math::CountLeadingZerosOp>(op)) {
    for (unsigned shift = 1; shift < bits; shift *= 2)
      value = emit.bitOr(value, emit.shr(value, shift));
    value = emit.bitNot(value);
  } else if (isa<math::CountTrailingZerosOp>(op)) {
    // NVIDIA's driver would not cut a narrow result to its width.
    if (bits < 32)
      value = emit.bitOr(emit.resize(value, i32), int64_t(1) << bits);
    Value below = emit.sub(value, 1);
    value = emit.bitAnd(below, emit.bitNot(value));
  }
  Value count = emit.constant(i32, 0);
  for (unsigned low = 0; low < bits; low += 32)
    count = emit.add(count, lowering.create<spirv::BitCountOp>(
                                emit.resize(emit.shr(value, low), i32)));
  return lowering.replace(count);
}

static LogicalResult lowerExp2(Lowering &lowering, math::Exp2Op op) {
  Type type = lowering.operands[0].getType();
  Emitter emit(lowering.rewriter, op.getLoc());
  Attribute two = FloatAttr::get(getElementTypeOrSelf(type), 2.0);
  if (auto vector = dyn_cast<VectorType>(type))
    two = SplatElementsAttr::get(vector, two);
  Value base = emit.constant(cast<TypedAttr>(two));
  if (lowering.isShader)
    return lowering.replace(
        lowering.create<spirv::GLPowOp>(base, lowering.operands[0]));
  return lowering.replace(
      lowering.create<spirv::CLPowOp>(base, lowering.operands[0]));
}

static LogicalResult lowerTrunc(Lowering &lowering, math::TruncOp op) {
  Value magnitude = lowering.create<math::FloorOp>(
      lowering.create<math::AbsFOp>(op.getOperand()));
  lowering.rewriter.replaceOpWithNewOp<math::CopySignOp>(op, magnitude,
                                                         op.getOperand());
  return success();
}

/// For the functions of OpenCL.std that the `spirv` dialect lacks.
static LogicalResult lowerToOpenCL(Lowering &lowering, Operation *op) {
  constexpr unsigned opExtInst = 12, cbrt = 11, erfc = 17, expm1 = 22,
                     log1p = 40;
  unsigned number = isa<math::CbrtOp>(op)    ? cbrt
                    : isa<math::ErfcOp>(op)  ? erfc
                    : isa<math::ExpM1Op>(op) ? expm1
                                             : log1p;
  Type type = lowering.operands[0].getType();
  std::string name;
  llvm::raw_string_ostream(name) << opExtInst << '.' << number << '.' << type;
  return lowering.replace(
      lowering.callPlaceholder(name, type, lowering.operands));
}

void gpuatomic::populateKernelPatterns(const SPIRVTypeConverter &converter,
                                       RewritePatternSet &patterns,
                                       SPIRVOptions options) {
  addLowering<math::CbrtOp, math::ErfcOp, math::ExpM1Op, math::Log1pOp>(
      converter, patterns, [=](Lowering &lowering, Operation *op) {
        if (!options.placeholders || lowering.isShader)
          return lowering.rewriter.notifyMatchFailure(
              op, "needs OpenCL's instruction, through a placeholder");
        return lowerToOpenCL(lowering, op);
      });
  addLowering<math::Exp2Op>(converter, patterns, lowerExp2);
  addLowering<math::TruncOp>(converter, patterns, lowerTrunc);
  // A last resort, for the flavour that has no instruction.
  populateMathPolynomialApproximationPatterns(
      patterns,
      [](StringRef name) {
        return llvm::is_contained(
            {"math.atan2", "math.cbrt", "math.erf", "math.erfc"}, name);
      },
      /*benefit=*/0);

  addLowering<gpu::BlockDimOp>(converter, patterns, lowerBlockSize);
  addLowering<gpu::GlobalIdOp>(converter, patterns, lowerGlobalId);
  addLowering<gpu::BarrierOp>(converter, patterns, lowerBarrier);
  addLowering<math::CtPopOp, math::CountLeadingZerosOp,
              math::CountTrailingZerosOp>(converter, patterns, lowerBitCount);
}
