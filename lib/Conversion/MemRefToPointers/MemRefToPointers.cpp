//===- MemRefToPointers.cpp - Memrefs as pointers, sizes and strides ------===//

#include "Conversion/MemRefToPointers/Descriptor.h"
#include "Conversion/MemRefToPointers/Launches.h"
#include "Conversion/MemRefToPointers/Storage.h"
#include "Transforms/PassDetail.h"
#include "gpuatomic/Conversion/Passes.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ComplexToStandard/ComplexToStandard.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Func/Transforms/FuncConversions.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace gpuatomic {
#define GEN_PASS_DEF_CONVERTMEMREFTOPOINTERSPASS
#include "gpuatomic/Conversion/Passes.h.inc"
} // namespace gpuatomic

using namespace mlir;
using namespace gpuatomic;

static LogicalResult convertMemRefType(MemRefType type,
                                       SmallVectorImpl<Type> &parts) {
  if (!type.isStrided() || !getDeclaredSpace(type) ||
      isa<BaseMemRefType>(type.getElementType()))
    return failure();
  parts.push_back(getPointerType(type));
  parts.append(1 + 2 * type.getRank(), IndexType::get(type.getContext()));
  return success();
}

/// Gives the pointer that `pointer` is a generic copy of, or null.
static Value getNamedPointer(Value pointer) {
  auto cast = pointer.getDefiningOp<LLVM::AddrSpaceCastOp>();
  return cast && getDeclaredSpace(pointer.getType()) == Space::Generic
             ? cast.getArg()
             : nullptr;
}

namespace {
/// Moves casts to generic memory down to where they are needed. A kernel's
/// memrefs have no space in their type, and would else be accessed as generic.
struct SinkGenericCasts : RewritePattern {
  explicit SinkGenericCasts(MLIRContext *context)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/1, context) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    OpOperand *base = nullptr;
    if (auto access = dyn_cast<AccessOp>(op))
      base = &access.getBaseMutable();
    else if (auto store = dyn_cast<LLVM::StoreOp>(op))
      base = &store.getAddrMutable();
    else if (isa<LLVM::LoadOp, LLVM::GEPOp, LLVM::PtrToIntOp, AddressOp,
                 InSpaceOp>(op))
      base = &op->getOpOperand(0);
    Value named = base ? getNamedPointer(base->get()) : nullptr;
    // Only global memory has the same address in both spaces.
    if (!named || (isa<LLVM::PtrToIntOp>(op) &&
                   getDeclaredSpace(named.getType()) != Space::Global))
      return rewriter.notifyMatchFailure(
          op, "has no generic cast that can sink past it");

    if (auto gep = dyn_cast<LLVM::GEPOp>(op)) {
      Operation *copy = rewriter.clone(*op);
      copy->setOperand(0, named);
      copy->getResult(0).setType(named.getType());
      rewriter.replaceOpWithNewOp<LLVM::AddrSpaceCastOp>(op, gep.getType(),
                                                         copy->getResult(0));
      return success();
    }
    rewriter.modifyOpInPlace(op, [&] {
      base->set(named);
      if (auto access = dyn_cast<AccessOp>(op))
        access.setSpace(std::nullopt);
    });
    return success();
  }
};

struct ConvertMemRefToPointers
    : gpuatomic::impl::ConvertMemRefToPointersPassBase<
          ConvertMemRefToPointers> {
  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    registry.insert<affine::AffineDialect>();
  }

  /// Leaves few kinds of accesses, and of arithmetic, for the back ends.
  LogicalResult expandCompoundOps(gpu::GPUModuleOp module) {
    RewritePatternSet patterns(&getContext());
    populateAffineToStdConversionPatterns(patterns);
    arith::populateCeilFloorDivExpandOpsPatterns(patterns);
    vector::populateVectorTransferLoweringPatterns(patterns,
                                                   /*maxTransferRank=*/1);
    vector::populateVectorMaskMaterializationPatterns(
        patterns, /*force32BitVectorIndices=*/false);
    vector::populateVectorMaskedLoadStoreEmulationPatterns(patterns);
    vector::populateVectorGatherToConditionalLoadPatterns(patterns);
    vector::populateVectorStepLoweringPatterns(patterns);
    if (failed(applyPatternsGreedily(module, std::move(patterns))))
      return failure();

    ConversionTarget target(getContext());
    target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
    target.addIllegalDialect<complex::ComplexDialect>();
    target.addLegalOp<complex::CreateOp, complex::ReOp, complex::ImOp,
                      complex::ConstantOp>();
    RewritePatternSet complexPatterns(&getContext());
    populateComplexToStandardConversionPatterns(complexPatterns);
    return applyPartialConversion(module, target, std::move(complexPatterns));
  }

  LogicalResult convert(gpu::GPUModuleOp module) {
    TypeConverter converter;
    converter.addConversion([](Type type) -> Type {
      if (isPointerType(type) && getDeclaredSpace(type))
        return getPointerType(type);
      return isa<BaseMemRefType>(type) || isPointerType(type) ? Type() : type;
    });
    converter.addConversion(convertMemRefType);

    ConversionTarget target(getContext());
    target.markUnknownOpDynamicallyLegal([&](Operation *op) {
      if (auto function = dyn_cast<func::FuncOp>(op))
        return converter.isSignatureLegal(function.getFunctionType());
      return converter.isLegal(op) && !isa<UnrealizedConversionCastOp>(op) &&
             op->getName().getDialectNamespace() != "ptr";
    });
    RewritePatternSet patterns(&getContext());
    populateMemRefToPointerPatterns(converter, patterns);
    scf::populateSCFStructuralTypeConversions(converter, patterns);
    populateFunctionOpInterfaceTypeConversionPattern<func::FuncOp>(patterns,
                                                                   converter);
    populateCallOpTypeConversionPattern(patterns, converter);
    populateReturnOpTypeConversionPattern(patterns, converter);
    return applyPartialConversion(module, target, std::move(patterns));
  }

  LogicalResult sinkGenericCasts(gpu::GPUModuleOp module) {
    RewritePatternSet patterns(&getContext());
    patterns.add<SinkGenericCasts>(&getContext());
    return applyPatternsGreedily(
        module, std::move(patterns),
        GreedyRewriteConfig().setUseTopDownTraversal());
  }

  LogicalResult run(gpu::GPUModuleOp module) {
    // A pass on one gpu.module may not change the host around it.
    if (module != getOperation() && failed(flattenLaunches(module)))
      return failure();
    // A plan speaks of the arguments as they were.
    for (PlanOp plan : llvm::make_early_inc_range(module.getOps<PlanOp>()))
      plan.erase();
    return success(succeeded(expandCompoundOps(module)) &&
                   succeeded(lowerStorage(module)) &&
                   succeeded(convert(module)) &&
                   succeeded(sinkGenericCasts(module)));
  }

  void runOnOperation() override {
    for (auto module : collect<gpu::GPUModuleOp>(getOperation()))
      if (failed(run(module)))
        return signalPassFailure();
  }
};
} // namespace
