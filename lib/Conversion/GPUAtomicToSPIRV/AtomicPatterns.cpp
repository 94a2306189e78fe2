//===- AtomicPatterns.cpp - Legal gpuatomic ops as SPIR-V -----------------===//

#include "Conversion/GPUAtomicToSPIRV/Speller.h"

#include "Analysis/Combining.h"
#include "gpuatomic/Analysis/Strategy.h"
#include "gpuatomic/Conversion/GPUAtomicToSPIRV.h"
#include "gpuatomic/SPIRV/Binary.h"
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
};

/// Spells one access, on a pointer that is already typed.
class AccessSpeller {
public:
  AccessSpeller(Speller &spell, AccessOp op, Value pointer,
                SPIRVOptions options)
      : spell(spell), op(op), pointer(pointer), options(options),
        type(cast<spirv::PointerType>(pointer.getType()).getPointeeType()),
        scope(spell.getScope(op.getScope())),
        semantics(spell.getSemantics(Request::of(op).order)) {}

  /// Gives the old value, then for a compare-exchange whether it succeeded.
  SmallVector<Value, 2> run();

private:
  Value getValue(unsigned i) { return spell.cast(spell.operands[i], type); }
  template <typename OpT>
  Value update(Value value) {
    return spell.create<OpT>(type, pointer, scope, semantics, value);
  }
  Value modify(Kind kind, Value value);
  Value callPlaceholder(Opcode opcode, Value value);

  Speller &spell;
  AccessOp op;
  Value pointer;
  SPIRVOptions options;
  Type type;
  spirv::Scope scope;
  spirv::MemorySemantics semantics;
};
} // namespace

Value AccessSpeller::callPlaceholder(Opcode opcode, Value value) {
  Type i32 = spell.getInt(32);
  SmallVector<Value> arguments = {
      pointer, spell.constant(i32, static_cast<int64_t>(scope)),
      spell.constant(i32, static_cast<int64_t>(semantics))};
  if (value)
    arguments.push_back(value);
  SmallVector<Type, 1> results;
  if (opcode != Opcode::AtomicStore)
    results.push_back(type);

  auto storage = cast<spirv::PointerType>(pointer.getType()).getStorageClass();
  std::string name;
  llvm::raw_string_ostream(name)
      << spirvPlaceholderPrefix << static_cast<unsigned>(opcode) << '.' << type
      << '.' << stringifyEnum(storage);
  ConversionPatternRewriter &rewriter = spell.rewriter;
  if (!spell.getModule().lookupSymbol(name)) {
    OpBuilder::InsertionGuard guard(rewriter);
    rewriter.setInsertionPointToStart(spell.getModule().getBody());
    MLIRContext *context = rewriter.getContext();
    auto function = spell.create<spirv::FuncOp>(
        name,
        rewriter.getFunctionType(ValueRange(arguments).getTypes(), results));
    if (storage == spirv::StorageClass::PhysicalStorageBuffer)
      function.setArgAttr(
          0, spirv::DecorationAttr::name,
          spirv::DecorationAttr::get(context, spirv::Decoration::Aliased));
    function.setLinkageAttributesAttr(spirv::LinkageAttributesAttr::get(
        context, rewriter.getStringAttr(name),
        spirv::LinkageTypeAttr::get(context, spirv::LinkageType::Import)));
  }
  return spell
      .create<spirv::FunctionCallOp>(
          TypeRange(results), ValueRange(arguments),
          rewriter.getNamedAttr(
              "callee", FlatSymbolRefAttr::get(rewriter.getContext(), name)))
      .getReturnValue();
}

Value AccessSpeller::modify(Kind kind, Value value) {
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
    return update<spirv::EXTAtomicFAddOp>(value);
  case Kind::MinNumF:
    return callPlaceholder(Opcode::AtomicFMinEXT, value);
  case Kind::MaxNumF:
    return callPlaceholder(Opcode::AtomicFMaxEXT, value);
  default:
    return update<spirv::AtomicExchangeOp>(value);
  }
}

SmallVector<Value, 2> AccessSpeller::run() {
  if (auto modifyOp = dyn_cast<ModifyOp>(*op))
    return {modify(modifyOp.getKind(), getValue(0))};
  if (isa<LoadOp>(*op))
    return {options.placeholders ? callPlaceholder(Opcode::AtomicLoad, nullptr)
                                 : modify(Kind::OrI, spell.constant(type, 0))};
  if (isa<StoreOp>(*op)) {
    if (options.placeholders)
      callPlaceholder(Opcode::AtomicStore, getValue(0));
    else
      modify(Kind::Assign, getValue(0));
    return {};
  }
  Value expected = getValue(0);
  Order onFailure = cast<CompareExchangeOp>(*op).getFailureOrder();
  Value old = spell.create<spirv::AtomicCompareExchangeOp>(
      type, pointer, scope, semantics, spell.getSemantics(onFailure),
      getValue(1), expected);
  return {old, spell.create<spirv::IEqualOp>(old, expected)};
}

static LogicalResult checkLegal(Speller &spell, const TargetLookup &targets) {
  const Target *target = targets.find(spell.op);
  if (!target)
    return failure();
  if (target->api != (spell.isShader ? Api::Vulkan : Api::LevelZero))
    return emitError(spell.op->getLoc())
           << target->name << " does not run "
           << (spell.isShader ? "Shader" : "Kernel") << " SPIR-V";
  Request request = Request::of(spell.op);
  request.indexBits = spell.converter.getIndexTypeBitwidth();
  return success(chooseStrategy(request, *target).isLegal() &&
                 !needsExactSum(spell.op));
}

static LogicalResult spellAccess(Speller &spell, AccessOp op,
                                 SPIRVOptions options) {
  Type type = op.getAccessType();
  FailureOr<Value> pointer =
      spell.getPointer(op.getBaseMutable().getOperandNumber(),
                       isPointerType(type) ? spell.getInt(64) : type,
                       op.getView(), op.getSpace());
  if (failed(pointer))
    return failure();
  SmallVector<Value, 2> results =
      AccessSpeller(spell, op, *pointer, options).run();
  if (!results.empty())
    results[0] = spell.cast(results[0], spell.converter.convertType(type));
  spell.rewriter.replaceOp(op, results);
  return success();
}

static LogicalResult spellAddress(Speller &spell, AddressOp op) {
  Value address = spell.getAddress(0);
  if (address)
    spell.rewriter.replaceOp(op, address);
  return success(address != nullptr);
}

static LogicalResult spellInSpace(Speller &spell, InSpaceOp op) {
  auto generic = dyn_cast<spirv::PointerType>(spell.operands[0].getType());
  if (spell.isShader || !generic)
    return failure();
  Value named = spell.create<spirv::GenericCastToPtrExplicitOp>(
      spirv::PointerType::get(generic.getPointeeType(),
                              getKernelStorage(op.getSpace())),
      spell.operands[0]);
  Type i64 = spell.getInt(64);
  Value address = spell.cast(named, i64);
  spell.rewriter.replaceOpWithNewOp<spirv::INotEqualOp>(op, address,
                                                        spell.constant(i64, 0));
  return success();
}

/// SPIR-V takes no list of lanes: those that are active take part.
static LogicalResult spellBallot(Speller &spell, Operation *op) {
  Value condition = isa<BallotOp>(op)
                        ? spell.operands[0]
                        : spirv::ConstantOp::getOne(
                              spell.getInt(1), op->getLoc(), spell.rewriter);
  Value words = spell.create<spirv::GroupNonUniformBallotOp>(
      VectorType::get(4, spell.getInt(32)), spirv::Scope::Subgroup, condition);
  Type type = op->getResult(0).getType();
  auto getWord = [&](int32_t i) {
    return spell.cast(spell.create<spirv::CompositeExtractOp>(words, i), type);
  };
  Value mask = getWord(0);
  if (type.isInteger(64)) {
    Value high = getWord(1);
    mask = spell.create<spirv::BitwiseOrOp>(
        mask, spell.create<spirv::ShiftLeftLogicalOp>(
                  high, spell.constant(type, 32)));
  }
  spell.rewriter.replaceOp(op, mask);
  return success();
}

static LogicalResult spellShuffle(Speller &spell, ShuffleOp op) {
  spell.rewriter.replaceOpWithNewOp<spirv::GroupNonUniformShuffleOp>(
      op, spirv::Scope::Subgroup, spell.operands[0], spell.operands[1]);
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
          instruction.operation == Instruction::Operation::MinMax)
        support = Support::Absent;
  });
  MLIRContext *context = patterns.getContext();
  RewritePatternSet expansions(context);
  populateLegalizePatterns(expansions, targets,
                           converter.getIndexTypeBitwidth());
  for (std::unique_ptr<RewritePattern> &expansion :
       expansions.getNativePatterns())
    patterns.add<IfTypesAreKept>(context, converter, std::move(expansion));

  addSpelling<ModifyOp, CompareExchangeOp, LoadOp, StoreOp>(
      converter, patterns, [=](Speller &spell, AccessOp op) {
        return success(succeeded(checkLegal(spell, targets)) &&
                       succeeded(spellAccess(spell, op, options)));
      });
  addSpelling<FenceOp>(converter, patterns, [=](Speller &spell, FenceOp op) {
    if (failed(checkLegal(spell, targets)))
      return failure();
    spell.rewriter.replaceOpWithNewOp<spirv::MemoryBarrierOp>(
        op, spell.getScope(op.getScope()), spell.getSemantics(op.getOrder()));
    return success();
  });
  addSpelling<AddressOp>(converter, patterns, spellAddress);
  addSpelling<InSpaceOp>(converter, patterns, spellInSpace);
  addSpelling<ActiveLanesOp, BallotOp>(converter, patterns, spellBallot);
  addSpelling<ShuffleOp>(converter, patterns, spellShuffle);
}
