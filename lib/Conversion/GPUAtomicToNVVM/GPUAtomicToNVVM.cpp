//===- GPUAtomicToNVVM.cpp - gpuatomic ops as PTX -------------------------===//
//
// The accesses are inline PTX. LLVM 22 drops the order and the scope of an
// `atomicrmw`, never writes `red`, and has no vector adds and no `cas.b16`.
//
//===----------------------------------------------------------------------===//

#include "gpuatomic/Conversion/GPUAtomicToNVVM.h"

#include "Analysis/Combining.h"
#include "Analysis/Fences.h"
#include "Conversion/Views.h"
#include "Transforms/PassDetail.h"
#include "gpuatomic/Analysis/Strategy.h"
#include "gpuatomic/Conversion/Passes.h"
#include "gpuatomic/Transforms/Legalize.h"
#include "mlir/Conversion/ConvertToLLVM/ToLLVMInterface.h"
#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/IR/TypeUtilities.h"

namespace gpuatomic {
#define GEN_PASS_DEF_CONVERTGPUATOMICTONVVMPASS
#include "gpuatomic/Conversion/Passes.h.inc"
} // namespace gpuatomic

using namespace mlir;
using namespace gpuatomic;

static StringRef spell(Scope scope, const Target &target) {
  if (scope == Scope::System)
    return ".sys";
  if (scope == Scope::Cluster &&
      target.version >= getMemoryModel(target).clusterScopeSince)
    return ".cluster";
  return scope >= Scope::Cluster ? ".gpu" : ".cta";
}

static StringRef spell(Space space) {
  if (space == Space::Generic)
    return "";
  return space == Space::Global ? ".global" : ".shared";
}

/// A vector goes in registers of 32 bits, with 16-bit floats in pairs. But a
/// minimum or a maximum has no form with one register.
static unsigned getRegisterBits(Kind kind, Type type) {
  unsigned bits = getStorageBits(type);
  if (!isa<VectorType>(type))
    return std::clamp(bits, 16U, 64U);
  return bits == 32 && kind != Kind::AddF ? 16 : 32;
}

/// The operation and the type, such as `.min.s32`.
static std::string spell(Kind kind, Type type, unsigned bits) {
  auto sized = [&](StringRef stem) { return (stem + Twine(bits)).str(); };
  switch (kind) {
  case Kind::AddI:
    return sized(".add.u");
  case Kind::AndI:
    return sized(".and.b");
  case Kind::OrI:
    return sized(".or.b");
  case Kind::XOrI:
    return sized(".xor.b");
  case Kind::MinS:
    return sized(".min.s");
  case Kind::MinU:
    return sized(".min.u");
  case Kind::MaxS:
    return sized(".max.s");
  case Kind::MaxU:
    return sized(".max.u");
  case Kind::IncWrap:
    return sized(".inc.u");
  case Kind::DecWrap:
    return sized(".dec.u");
  case Kind::Assign:
    return sized(".exch.b");
  default:
    break;
  }
  Type element = getElementTypeOrSelf(type);
  bool isNarrow = element.getIntOrFloatBitWidth() == 16;
  std::string text = kind == Kind::AddF      ? ".add"
                     : kind == Kind::MinNumF ? ".min"
                                             : ".max";
  llvm::raw_string_ostream stream(text);
  stream << (isNarrow ? ".noftz" : "");
  unsigned registerBits = getRegisterBits(kind, type);
  if (bits > registerBits)
    stream << ".v" << bits / registerBits;
  stream << '.' << element << (isNarrow && registerBits == 32 ? "x2" : "");
  return text;
}

static Value emitPTX(ImplicitLocOpBuilder &builder, const Twine &text,
                     ArrayRef<Type> results, ValueRange operands) {
  auto getConstraint = [](Type type) -> StringRef {
    if (type.isF32())
      return "f";
    if (type.isF64())
      return "d";
    unsigned bits = getStorageBits(type);
    return bits == 16 ? "h" : bits == 32 ? "r" : "l";
  };
  std::string constraints;
  for (Type type : results)
    constraints += ("=" + getConstraint(type) + ",").str();
  for (Type type : operands.getTypes())
    constraints += (getConstraint(type) + ",").str();
  Type type =
      results.size() > 1
          ? LLVM::LLVMStructType::getLiteral(builder.getContext(), results)
          : (results.empty() ? Type() : results.front());
  return LLVM::InlineAsmOp::create(
             builder, type, operands, text.str(), constraints + "~{memory}",
             /*has_side_effects=*/true, /*is_align_stack=*/false,
             LLVM::tailcallkind::TailCallKind::None, nullptr, nullptr)
      .getRes();
}

static void emitFence(ImplicitLocOpBuilder &builder, Scope scope, Order order,
                      const Target &target) {
  StringRef level = spell(scope, target);
  if (!target.hasOrderedAtomics)
    emitPTX(builder, "membar" + (level == ".gpu" ? ".gl" : level) + ";", {},
            {});
  else if (order == Order::SeqCst)
    emitPTX(builder, "fence.sc" + level + ";", {}, {});
  else
    emitPTX(builder, "fence.acq_rel" + level + ";", {}, {});
}

namespace {
/// How a value of some type sits in PTX registers.
class Registers {
public:
  Registers(ImplicitLocOpBuilder &builder, Kind kind, Type valueType)
      : builder(builder), valueType(valueType),
        type(getElementTypeOrSelf(valueType)) {
    unsigned width = getRegisterBits(kind, valueType);
    count = llvm::divideCeil(getStorageBits(valueType), width);
    if (width == 16 || getStorageBits(type) != width)
      type = builder.getIntegerType(width);
  }

  SmallVector<Type> getTypes() const { return SmallVector<Type>(count, type); }

  /// The operands numbered from `first`, in braces if there are several.
  std::string spell(unsigned first) const {
    std::string list = "$" + std::to_string(first);
    for (unsigned i = 1; i < count; ++i)
      list += ", $" + std::to_string(first + i);
    return count == 1 ? list : "{" + list + "}";
  }

  void append(Value value, SmallVectorImpl<Value> &operands) const {
    if (count == 1)
      return operands.push_back(convert(value, type));
    Value vector = convert(value, VectorType::get(count, type));
    for (unsigned i = 0; i < count; ++i)
      operands.push_back(
          LLVM::ExtractElementOp::create(builder, vector, getIndex(i)));
  }

  Value read(Value result) const {
    if (count == 1)
      return convert(result, valueType);
    Value vector =
        LLVM::PoisonOp::create(builder, VectorType::get(count, type));
    for (unsigned i = 0; i < count; ++i) {
      Value part = LLVM::ExtractValueOp::create(builder, result, i);
      vector =
          LLVM::InsertElementOp::create(builder, vector, part, getIndex(i));
    }
    return convert(vector, valueType);
  }

private:
  Value getIndex(unsigned i) const {
    return LLVM::ConstantOp::create(builder, builder.getI32IntegerAttr(i));
  }
  Value convert(Value value, Type to) const {
    if (value.getType() == to)
      return value;
    if (value.getType().isInteger(8))
      return LLVM::ZExtOp::create(builder, to, value);
    if (to.isInteger(8))
      return LLVM::TruncOp::create(builder, to, value);
    return LLVM::BitcastOp::create(builder, to, value);
  }

  ImplicitLocOpBuilder &builder;
  Type valueType, type;
  unsigned count = 1;
};
} // namespace

static Value castToSpace(ImplicitLocOpBuilder &builder, Value pointer,
                         Space space) {
  auto type =
      LLVM::LLVMPointerType::get(builder.getContext(), getAddressSpace(space));
  return builder.createOrFold<LLVM::AddrSpaceCastOp>(type, pointer);
}

/// The location whose base is operand `base` of `op`.
static Value getPointer(ImplicitLocOpBuilder &builder,
                        const LLVMTypeConverter &converter, Operation *op,
                        ArrayRef<Value> operands, unsigned base) {
  auto memref = dyn_cast<MemRefType>(op->getOperand(base).getType());
  if (!memref)
    return operands[base];
  return LLVM::getStridedElementPtr(builder, builder.getLoc(), converter,
                                    memref, operands[base],
                                    operands.drop_front(base + 1));
}

/// The order and the scope. A seq_cst access follows a `fence.sc`, as NVIDIA's
/// ABI for atomics has it.
static std::string spellSemantics(const Request &request,
                                  const Target &target) {
  bool isLoad = request.access == Request::Access::Load;
  bool isStore = request.access == Request::Access::Store;
  if (!target.hasOrderedAtomics)
    return isLoad || isStore ? ".volatile" : spell(request.scope, target).str();
  Order order = request.order;
  if (order == Order::SeqCst)
    order = isStore ? Order::Release : isLoad ? Order::Acquire : Order::AcqRel;
  return ("." + stringifyEnum(order) + spell(request.scope, target)).str();
}

/// Tells whether `op` is a fence that acquires, or will be expanded to one.
static bool acquiresByFence(Operation *op, const Target &target) {
  if (auto fence = dyn_cast<FenceOp>(op))
    return acquires(fence.getOrder());
  if (!isa<AccessOp>(op))
    return isFence(op);
  Request request = Request::of(op);
  return acquires(request.order) && !chooseStrategy(request, target).isLegal();
}

namespace {
/// What the patterns of one conversion share.
struct Shared {
  /// Tells whether `op` can be a `red`. That gives no result, cannot exchange,
  /// and counts as no read: it cannot acquire, even through a later fence.
  bool canReduce(Operation *op, const Request &request,
                 const Target &target) const;

  TargetLookup targets;
  /// Null for the exported patterns, which may outlive any one module.
  const Fences *fences = nullptr;
};
} // namespace

bool Shared::canReduce(Operation *op, const Request &request,
                       const Target &target) const {
  if (!isa<ModifyOp>(op) || request.resultUsed ||
      request.kind == Kind::Assign || acquires(request.order))
    return false;
  if (fences)
    return !fences->mayRunWith(op);
  // Each op has to look for itself, so it gives up on all but a short kernel
  // with no calls. The assembler still makes a reduction where it can.
  constexpr unsigned maxOps = 4096;
  auto function = op->getParentOfType<FunctionOpInterface>();
  if (!function || !function->hasAttr(gpu::GPUDialect::getKernelFuncAttrName()))
    return false;
  unsigned count = 0;
  WalkResult walk = function.walk([&](Operation *other) {
    bool mayAcquire = ++count > maxOps || isa<CallOpInterface>(other) ||
                      acquiresByFence(other, target);
    return mayAcquire ? WalkResult::interrupt() : WalkResult::advance();
  });
  return !walk.wasInterrupted();
}

/// Leaves the spelling to LLVM, which knows whether its version of PTX has
/// `.mmio`. A load has no `values`.
static SmallVector<Value> convertVolatileMove(ImplicitLocOpBuilder &builder,
                                              Value pointer, Type type,
                                              ArrayRef<Value> values) {
  auto finish = [&](auto access) {
    access.setOrdering(LLVM::AtomicOrdering::monotonic);
    return SmallVector<Value>(access->getResults());
  };
  unsigned bytes = getStorageBits(type) / 8;
  if (values.empty())
    return finish(LLVM::LoadOp::create(builder, type, pointer, bytes,
                                       /*isVolatile=*/true));
  return finish(LLVM::StoreOp::create(builder, values.front(), pointer, bytes,
                                      /*isVolatile=*/true));
}

/// A value of 128 bits comes and goes as a pair of registers, which every
/// version of LLVM can pass.
static std::string spellInstruction(StringRef opcode, StringRef result,
                                    StringRef address,
                                    ArrayRef<std::string> values, bool isWide) {
  std::string before, text = opcode.str() + " ";
  if (!result.empty())
    text += (isWide ? "wide0" : result.str()) + ", ";
  text += address;
  for (auto [i, value] : llvm::enumerate(values)) {
    std::string wide = "wide" + std::to_string(i + 1);
    before += llvm::join_items("", "mov.b128 ", wide, ", ", value, "; ");
    text += ", " + (isWide ? wide : value);
  }
  if (!isWide)
    return text + ";";
  if (!result.empty())
    text += "; mov.b128 " + result.str() + ", wide0";
  return "{ .reg .b128 wide<3>; " + before + text + "; }";
}

static SmallVector<Value>
convertAccess(ImplicitLocOpBuilder &builder, const LLVMTypeConverter &converter,
              AccessOp op, ArrayRef<Value> operands, const Request &request,
              const Target &target, bool isReduction) {
  unsigned base = op.getBaseMutable().getOperandNumber();
  // A generic address reaches the memory of any workgroup in the cluster.
  Space space = request.spaces == Space::Cluster ? Space::Generic
                                                 : request.spaces.summarize();
  Value pointer = getPointer(builder, converter, op, operands, base);
  SmallVector<Value> inputs = {
      applyView(builder, castToSpace(builder, pointer, space), op.getView())};
  if (op.getIsVolatile() && isa<LoadOp, StoreOp>(*op) &&
      request.order == Order::Relaxed && !request.type.isInteger(128))
    return convertVolatileMove(builder, inputs.front(),
                               converter.convertType(request.type),
                               operands.take_front(base));
  Registers registers(builder, request.kind,
                      converter.convertType(request.type));
  for (Value value : operands.take_front(base))
    registers.append(value, inputs);

  bool hasResult = !isReduction && !isa<StoreOp>(*op);
  SmallVector<Type> results =
      hasResult ? registers.getTypes() : SmallVector<Type>();

  unsigned bits = getStorageBits(request.type);
  StringRef name = isa<LoadOp>(*op)    ? "ld"
                   : isa<StoreOp>(*op) ? "st"
                   : isReduction       ? "red"
                                       : "atom";
  std::string text =
      (name + spellSemantics(request, target) + spell(space)).str();
  if (isa<ModifyOp>(*op))
    text += spell(request.kind, request.type, bits);
  else
    text +=
        (isa<CompareExchangeOp>(*op) ? ".cas.b" : ".b") + std::to_string(bits);
  std::string address = "[$" + std::to_string(results.size()) + "]";
  SmallVector<std::string> values;
  for (unsigned i = 0; i < base; ++i)
    values.push_back(
        registers.spell(results.size() + 1 + i * registers.getTypes().size()));
  text = spellInstruction(text, hasResult ? registers.spell(0) : "", address,
                          values, request.type.isInteger(128));

  if (request.order == Order::SeqCst)
    emitFence(builder, request.scope, request.order, target);
  Value result = emitPTX(builder, text, results, inputs);
  if (!hasResult)
    return {};
  Value old = registers.read(result);
  if (!isa<CompareExchangeOp>(*op))
    return {old};
  return {old, LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::eq, old,
                                    operands[0])};
}

/// Converts the ops that give one value and access no memory.
static Value convertQuery(ImplicitLocOpBuilder &builder,
                          const LLVMTypeConverter &converter, Operation *op,
                          ArrayRef<Value> operands) {
  Type type = converter.convertType(op->getResult(0).getType());
  auto call = [&](const Twine &name, ValueRange arguments) {
    return LLVM::CallIntrinsicOp::create(
               builder, type, builder.getStringAttr("llvm.nvvm." + name),
               arguments)
        .getResults();
  };
  if (isa<AddressOp>(op))
    return LLVM::PtrToIntOp::create(
        builder, type, getPointer(builder, converter, op, operands, 0));
  if (auto test = dyn_cast<InSpaceOp>(op)) {
    Value pointer = getPointer(builder, converter, op, operands, 0);
    StringRef space =
        test.getSpace() == Space::Private ? ".local" : spell(test.getSpace());
    return call("isspacep" + space,
                castToSpace(builder, pointer, Space::Generic));
  }
  if (isa<ActiveLanesOp>(op))
    return call("activemask", {});
  if (isa<BallotOp>(op))
    return call("vote.ballot.sync", {operands[1], operands[0]});
  if (isa<MatchOp>(op))
    return call("match.any.sync.i64", {operands[1], operands[0]});
  Value lastLane = LLVM::ConstantOp::create(builder, type, 31);
  return call("shfl.sync.idx.i32",
              {operands[2], operands[0], operands[1], lastLane});
}

/// Tells whether `op` is in code that is on its way to another vendor's GPU.
/// Upstream's conversions ask every dialect for its patterns.
static bool isBoundElsewhere(Operation *op,
                             const LLVMTypeConverter &converter) {
  auto function = op->getParentOfType<LLVM::LLVMFuncOp>();
  if (function && (function.getCConv() == LLVM::CConv::SPIR_KERNEL ||
                   function.getCConv() == LLVM::CConv::SPIR_FUNC))
    return true;
  auto module = op->getParentOfType<gpu::GPUModuleOp>();
  auto isOthers = [](Attribute target) {
    return llvm::is_contained({"rocdl", "spirv", "xevm"},
                              target.getDialect().getNamespace());
  };
  if (module && module.getTargets() && !module.getTargets()->empty() &&
      llvm::all_of(*module.getTargets(), isOthers))
    return true;
  // Only AMD's layout puts the stack in an address space of its own.
  auto layout = module ? module->getAttrOfType<StringAttr>(
                             LLVM::LLVMDialect::getDataLayoutAttrName())
                       : nullptr;
  return converter.getDataLayout().getAllocaAddrSpace() != 0 ||
         (layout && layout.getValue().contains("-A5"));
}

static LogicalResult convert(Operation *op, ArrayRef<Value> operands,
                             const LLVMTypeConverter &converter,
                             const Shared &shared,
                             ConversionPatternRewriter &rewriter) {
  const Target *target = shared.targets.find(op);
  if (!target)
    return rewriter.notifyMatchFailure(op, "has no target");
  if (target->api != Api::CUDA)
    return emitError(op->getLoc()) << target->name << " does not run PTX";
  if (isBoundElsewhere(op, converter))
    return emitError(op->getLoc())
           << "this op would become PTX for " << target->name
           << ", but its module is being converted for another vendor's GPU";
  ImplicitLocOpBuilder builder(op->getLoc(), rewriter);
  if (!isa<AccessOp, FenceOp>(op)) {
    rewriter.replaceOp(op, convertQuery(builder, converter, op, operands));
    return success();
  }

  Request request = Request::of(op);
  request.indexBits = converter.getIndexTypeBitwidth();
  if (!chooseStrategy(request, *target).isLegal() || needsExactSum(op))
    return rewriter.notifyMatchFailure(op, "is not one instruction");
  SmallVector<Value> results;
  if (auto access = dyn_cast<AccessOp>(op))
    results = convertAccess(builder, converter, access, operands, request,
                            *target, shared.canReduce(op, request, *target));
  else
    emitFence(builder, request.scope, request.order, *target);
  if (results.empty())
    rewriter.eraseOp(op);
  else
    rewriter.replaceOp(op, results);
  return success();
}

namespace {
template <typename OpT>
class Lower : public ConvertOpToLLVMPattern<OpT> {
public:
  Lower(const LLVMTypeConverter &converter, Shared shared)
      : ConvertOpToLLVMPattern<OpT>(converter), shared(std::move(shared)) {}

  LogicalResult
  matchAndRewrite(OpT op, typename OpT::Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    return convert(op, llvm::to_vector(adaptor.getOperands()),
                   *this->getTypeConverter(), shared, rewriter);
  }

private:
  Shared shared;
};
} // namespace

static void addPatterns(const LLVMTypeConverter &converter,
                        RewritePatternSet &patterns, const Shared &shared) {
  populateLegalizePatterns(patterns, shared.targets,
                           converter.getIndexTypeBitwidth());
  patterns.add<Lower<ModifyOp>, Lower<CompareExchangeOp>, Lower<LoadOp>,
               Lower<StoreOp>, Lower<FenceOp>, Lower<AddressOp>,
               Lower<InSpaceOp>, Lower<ActiveLanesOp>, Lower<BallotOp>,
               Lower<ShuffleOp>, Lower<MatchOp>>(converter, shared);
}

namespace {
struct ConvertToLLVMInterface : ConvertToLLVMPatternInterface {
  using ConvertToLLVMPatternInterface::ConvertToLLVMPatternInterface;

  void loadDependentDialects(MLIRContext *context) const final {
    loadExpansionDialects(context);
    context->loadDialect<cf::ControlFlowDialect>();
  }

  void populateConvertToLLVMConversionPatterns(
      ConversionTarget &target, LLVMTypeConverter &converter,
      RewritePatternSet &patterns) const final {
    target.addIllegalDialect<GPUAtomicDialect>();
    populateGPUAtomicToNVVMPatterns(converter, patterns);
    // Upstream's pipelines have lowered scf by the time they ask.
    populateSCFToControlFlowConversionPatterns(patterns);
  }
};

struct ConvertGPUAtomicToNVVM
    : TargetPass<gpuatomic::impl::ConvertGPUAtomicToNVVMPassBase<
          ConvertGPUAtomicToNVVM>> {
  using TargetPass::TargetPass;

  LogicalResult run(const TargetLookup &targets) override {
    LLVMTypeConverter converter(&getContext());
    converter.addTypeAttributeConversion(
        [](BaseMemRefType type, gpu::AddressSpaceAttr) {
          return IntegerAttr::get(IntegerType::get(type.getContext(), 64),
                                  getAddressSpace(*getDeclaredSpace(type)));
        });
    ConversionTarget target(getContext());
    target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
    target.addIllegalDialect<GPUAtomicDialect>();
    RewritePatternSet patterns(&getContext());
    bool hasTargets = true;
    Fences fences(getOperation(), [&](Operation *op) {
      if (!isa<AccessOp, FenceOp>(op))
        return isFence(op);
      const Target *found = hasTargets ? targets.find(op) : nullptr;
      hasTargets = found;
      return found && acquiresByFence(op, *found);
    });
    if (!hasTargets)
      return failure();
    addPatterns(converter, patterns, {targets, &fences});
    return applyPartialConversion(getOperation(), target, std::move(patterns));
  }
};
} // namespace

void gpuatomic::populateGPUAtomicToNVVMPatterns(
    const LLVMTypeConverter &converter, RewritePatternSet &patterns,
    const TargetLookup &targets) {
  addPatterns(converter, patterns, {targets});
}

void gpuatomic::registerConvertGPUAtomicToLLVMInterface(
    DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *, GPUAtomicDialect *dialect) {
    dialect->addInterfaces<ConvertToLLVMInterface>();
  });
}
