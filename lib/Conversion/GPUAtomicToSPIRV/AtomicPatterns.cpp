//===- AtomicPatterns.cpp - Legal gpuatomic ops as SPIR-V -----------------===//

#include "Conversion/GPUAtomicToSPIRV/Lowering.h"

#include "Analysis/Combining.h"
#include "Conversion/KernelBarriers.h"
#include "gpuatomic/Analysis/Strategy.h"
#include "gpuatomic/Conversion/GPUAtomicToSPIRV.h"
#include "gpuatomic/Transforms/Legalize.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace gpuatomic;

namespace {
/// The instructions that the `spirv` dialect lacks.
enum class Opcode : uint16_t {
  AtomicLoad = 227,
  AtomicStore = 228,
  AtomicFMinEXT = 5614,
  AtomicFMaxEXT = 5615,
  /// The dialect has it for neither vectors nor bf16.
  AtomicFAddEXT = 6035,
};

/// Spells one access, on a pointer that is already typed.
class AccessLowering {
public:
  AccessLowering(Lowering &lowering, AccessOp op, Value pointer,
                 SPIRVOptions options)
      : lowering(lowering), op(op), pointer(pointer), options(options),
        type(cast<spirv::PointerType>(pointer.getType()).getPointeeType()),
        scope(lowering.getScope(op.getScope())),
        semantics(lowering.getSemantics(Request::of(op).order) |
                  getVolatileBit()) {}

  /// Gives the old value, then for a compare-exchange whether it succeeded.
  SmallVector<Value, 2> run();

private:
  /// Only Vulkan's memory model lets a driver merge atomics, and has the bit.
  spirv::MemorySemantics getVolatileBit() {
    spirv::ModuleOp module = lowering.getModule();
    bool isSet = op.getIsVolatile() && module &&
                 module.getMemoryModel() == spirv::MemoryModel::Vulkan;
    return isSet ? spirv::MemorySemantics::Volatile
                 : spirv::MemorySemantics::None;
  }
  Value getValue(unsigned i) {
    return lowering.cast(lowering.operands[i], type);
  }
  template <typename OpT>
  Value update(Value value) {
    return lowering.create<OpT>(type, pointer, scope, semantics, value);
  }
  Value modify(Kind kind, Value value);
  Value callPlaceholder(Opcode opcode, Value value);

  Lowering &lowering;
  AccessOp op;
  Value pointer;
  SPIRVOptions options;
  Type type;
  spirv::Scope scope;
  spirv::MemorySemantics semantics;
};
} // namespace

Value AccessLowering::callPlaceholder(Opcode opcode, Value value) {
  Type i32 = lowering.getInt(32);
  SmallVector<Value> arguments = {
      pointer, lowering.constant(i32, static_cast<int64_t>(scope)),
      lowering.constant(i32, static_cast<int64_t>(semantics))};
  if (value)
    arguments.push_back(value);
  SmallVector<Type, 1> results;
  if (opcode != Opcode::AtomicStore)
    results.push_back(type);

  auto storage = cast<spirv::PointerType>(pointer.getType()).getStorageClass();
  std::string name;
  llvm::raw_string_ostream(name) << static_cast<unsigned>(opcode) << '.' << type
                                 << '.' << stringifyEnum(storage);
  return lowering.callPlaceholder(name, results, arguments);
}

Value AccessLowering::modify(Kind kind, Value value) {
  switch (kind) {
  case Kind::AddI:
    return update<spirv::AtomicIAddOp>(value);
  case Kind::AndI:
    return update<spirv::AtomicAndOp>(value);
  case Kind::OrI:
    return update<spirv::AtomicOrOp>(value);
  case Kind::XOrI:
    return update<spirv::AtomicXorOp>(value);
  case Kind::MinS:
    return update<spirv::AtomicSMinOp>(value);
  case Kind::MinU:
    return update<spirv::AtomicUMinOp>(value);
  case Kind::MaxS:
    return update<spirv::AtomicSMaxOp>(value);
  case Kind::MaxU:
    return update<spirv::AtomicUMaxOp>(value);
  case Kind::AddF:
    return isa<VectorType, BFloat16Type>(type)
               ? callPlaceholder(Opcode::AtomicFAddEXT, value)
               : update<spirv::EXTAtomicFAddOp>(value);
  case Kind::MinNumF:
    return callPlaceholder(Opcode::AtomicFMinEXT, value);
  case Kind::MaxNumF:
    return callPlaceholder(Opcode::AtomicFMaxEXT, value);
  default:
    return update<spirv::AtomicExchangeOp>(value);
  }
}

SmallVector<Value, 2> AccessLowering::run() {
  if (auto modifyOp = dyn_cast<ModifyOp>(*op))
    return {modify(modifyOp.getKind(), getValue(0))};
  if (isa<LoadOp>(*op))
    return {options.placeholders
                ? callPlaceholder(Opcode::AtomicLoad, nullptr)
                : modify(Kind::OrI, lowering.constant(type, 0))};
  if (isa<StoreOp>(*op)) {
    if (options.placeholders)
      callPlaceholder(Opcode::AtomicStore, getValue(0));
    else
      modify(Kind::Assign, getValue(0));
    return {};
  }
  Value expected = getValue(0);
  Order onFailure = cast<CompareExchangeOp>(*op).getFailureOrder();
  Value old = lowering.create<spirv::AtomicCompareExchangeOp>(
      type, pointer, scope, semantics,
      lowering.getSemantics(onFailure) | getVolatileBit(), getValue(1),
      expected);
  return {old, lowering.create<spirv::IEqualOp>(old, expected)};
}

static LogicalResult checkLegal(Lowering &lowering,
                                const TargetLookup &targets) {
  const Target *target = targets.find(lowering.op);
  if (!target)
    return lowering.rewriter.notifyMatchFailure(lowering.op, "has no target");
  if (target->api != (lowering.isShader ? Api::Vulkan : Api::LevelZero))
    return emitError(lowering.op->getLoc())
           << target->name << " does not run "
           << (lowering.isShader ? "Shader" : "Kernel") << " SPIR-V";
  Request request = Request::of(lowering.op);
  request.indexBits = lowering.converter.getIndexTypeBitwidth();
  if (!chooseStrategy(request, *target).isLegal() || needsExactSum(lowering.op))
    return lowering.rewriter.notifyMatchFailure(lowering.op,
                                                "is not one instruction");
  return success();
}

static LogicalResult lowerAccess(Lowering &lowering, AccessOp op,
                                 SPIRVOptions options) {
  Type type = op.getAccessType();
  FailureOr<Value> pointer =
      lowering.getPointer(op.getBaseMutable().getOperandNumber(),
                          isPointerType(type) ? lowering.getInt(64) : type,
                          op.getView(), op.getSpace());
  if (failed(pointer))
    return lowering.rewriter.notifyMatchFailure(
        op, "has a base that gives no pointer");
  auto fence = [&](spirv::MemorySemantics semantics) {
    if (!lowering.isShader && semantics != spirv::MemorySemantics::None)
      lowering.create<spirv::MemoryBarrierOp>(lowering.getScope(op.getScope()),
                                              semantics);
  };
  KernelBarriers barriers(op, getSpaces(op).summarize());
  fence(barriers.before);
  SmallVector<Value, 2> results =
      AccessLowering(lowering, op, *pointer, options).run();
  fence(barriers.after);
  if (!results.empty())
    results[0] =
        lowering.cast(results[0], lowering.converter.convertType(type));
  lowering.rewriter.replaceOp(op, results);
  return success();
}

static LogicalResult lowerAddress(Lowering &lowering, AddressOp op) {
  Value address = lowering.getAddress(0);
  if (!address)
    return lowering.rewriter.notifyMatchFailure(
        op, "is of memory that has no addresses");
  lowering.rewriter.replaceOp(op, address);
  return success();
}

static LogicalResult lowerInSpace(Lowering &lowering, InSpaceOp op) {
  auto generic = dyn_cast<spirv::PointerType>(lowering.operands[0].getType());
  if (lowering.isShader || !generic)
    return lowering.rewriter.notifyMatchFailure(op, "needs a generic pointer");
  Value named = lowering.create<spirv::GenericCastToPtrExplicitOp>(
      spirv::PointerType::get(generic.getPointeeType(),
                              getKernelStorage(op.getSpace())),
      lowering.operands[0]);
  Type i64 = lowering.getInt(64);
  Value address = lowering.cast(named, i64);
  lowering.rewriter.replaceOpWithNewOp<spirv::INotEqualOp>(
      op, address, lowering.constant(i64, 0));
  return success();
}

/// SPIR-V takes no list of lanes: those that are active take part.
static LogicalResult lowerBallot(Lowering &lowering, Operation *op) {
  Value condition =
      isa<BallotOp>(op)
          ? lowering.operands[0]
          : spirv::ConstantOp::getOne(lowering.getInt(1), op->getLoc(),
                                      lowering.rewriter);
  Value words = lowering.create<spirv::GroupNonUniformBallotOp>(
      VectorType::get(4, lowering.getInt(32)), spirv::Scope::Subgroup,
      condition);
  Type type = op->getResult(0).getType();
  auto getWord = [&](int32_t i) {
    return lowering.cast(lowering.create<spirv::CompositeExtractOp>(words, i),
                         type);
  };
  Value mask = getWord(0);
  if (type.isInteger(64)) {
    Value high = getWord(1);
    mask = lowering.create<spirv::BitwiseOrOp>(
        mask, lowering.create<spirv::ShiftLeftLogicalOp>(
                  high, lowering.constant(type, 32)));
  }
  lowering.rewriter.replaceOp(op, mask);
  return success();
}

static LogicalResult lowerShuffle(Lowering &lowering, ShuffleOp op) {
  lowering.rewriter.replaceOpWithNewOp<spirv::GroupNonUniformShuffleOp>(
      op, spirv::Scope::Subgroup, lowering.operands[0], lowering.operands[1]);
  return success();
}

namespace {
/// Applies an expansion only if the converter keeps the op's narrow types. It
/// widens those that the environment lacks, which changes a cell's bits.
class IfTypesAreKept : public RewritePattern {
public:
  IfTypesAreKept(MLIRContext *context, const SPIRVTypeConverter &converter,
                 std::unique_ptr<RewritePattern> expansion)
      : RewritePattern(expansion->getRootKind()->getStringRef(),
                       expansion->getBenefit(), context),
        converter(converter), expansion(std::move(expansion)) {
    setHasBoundedRewriteRecursion();
  }

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    auto access = dyn_cast<AccessOp>(op);
    Type element =
        access ? getElementTypeOrSelf(access.getAccessType()) : Type();
    if (element && getStorageBits(element) < 32) {
      Type bits = rewriter.getIntegerType(getStorageBits(element));
      for (Type type : {element, bits})
        if (converter.convertType(type) != type)
          return emitError(op->getLoc())
                 << "this op needs the type " << type
                 << ", for which the spirv.target_env has no capability";
    }
    return expansion->matchAndRewrite(op, rewriter);
  }

private:
  const SPIRVTypeConverter &converter;
  std::unique_ptr<RewritePattern> expansion;
};
} // namespace

void gpuatomic::populateGPUAtomicToSPIRVPatterns(
    const SPIRVTypeConverter &converter, RewritePatternSet &patterns,
    const TargetLookup &allTargets, SPIRVOptions options) {
  TargetLookup targets = allTargets.adjusted([options](Target &target) {
    for (auto &[instruction, support] : target.atomics)
      if (!options.placeholders &&
          (instruction.operation == Instruction::Operation::MinMax ||
           instruction.type == Scalar::BF16))
        support = Support::Absent;
  });
  MLIRContext *context = patterns.getContext();
  RewritePatternSet expansions(context);
  populateLegalizePatterns(expansions, targets,
                           converter.getIndexTypeBitwidth());
  for (std::unique_ptr<RewritePattern> &expansion :
       expansions.getNativePatterns())
    patterns.add<IfTypesAreKept>(context, converter, std::move(expansion));

  addLowering<ModifyOp, CompareExchangeOp, LoadOp, StoreOp>(
      converter, patterns, [=](Lowering &lowering, AccessOp op) {
        return success(succeeded(checkLegal(lowering, targets)) &&
                       succeeded(lowerAccess(lowering, op, options)));
      });
  addLowering<FenceOp>(
      converter, patterns, [=](Lowering &lowering, FenceOp op) {
        if (failed(checkLegal(lowering, targets)))
          return failure();
        lowering.rewriter.replaceOpWithNewOp<spirv::MemoryBarrierOp>(
            op, lowering.getScope(op.getScope()),
            lowering.getSemantics(op.getOrder()));
        return success();
      });
  addLowering<AddressOp>(converter, patterns, lowerAddress);
  addLowering<InSpaceOp>(converter, patterns, lowerInSpace);
  addLowering<ActiveLanesOp, BallotOp>(converter, patterns, lowerBallot);
  addLowering<ShuffleOp>(converter, patterns, lowerShuffle);
}
