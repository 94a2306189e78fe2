//===- GPUAtomicToLLVM.cpp - gpuatomic ops for SPIR -----------------------===//
//
// A relaxed update within a device is one of LLVM's own instructions. The rest
// are `__spirv_*` built-ins, which LLVM's back end and the Khronos translator
// both take word for word. LLVM 22 would leave the storage bits out of an
// order, so that it orders no memory, and would make an atomic load or store a
// plain one. The translator would narrow system scope to the device.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Combining.h"
#include "Conversion/KernelBarriers.h"
#include "Conversion/Views.h"
#include "Transforms/PassDetail.h"
#include "gpuatomic/Analysis/Strategy.h"
#include "gpuatomic/Conversion/Passes.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ComplexToLLVM/ComplexToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/IndexToLLVM/IndexToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVEnums.h"
#include "llvm/ADT/TypeSwitch.h"

namespace gpuatomic {
#define GEN_PASS_DEF_CONVERTGPUATOMICTOLLVMPASS
#include "gpuatomic/Conversion/Passes.h.inc"
} // namespace gpuatomic

using namespace mlir;
using namespace gpuatomic;

namespace {
/// The two spellings of a kind that is one instruction.
struct KindSpelling {
  Kind kind;
  LLVM::AtomicBinOp instruction;
  StringLiteral builtIn;
};

/// The two spellings of a scope.
struct ScopeSpelling {
  StringLiteral syncScope;
  spirv::Scope operand;
};

class Lowering {
public:
  Lowering(Operation *op, ValueRange operands, OpBuilder &rewriter)
      : op(op), operands(operands), builder(op->getLoc(), rewriter) {}

  /// Gives the values that replace the op's results.
  SmallVector<Value, 2> run();

private:
  SmallVector<Value, 2> lowerBetweenBarriers(AccessOp access);
  SmallVector<Value, 2> lowerOnNumbers(AccessOp access);
  SmallVector<Value, 2> lowerAccess(AccessOp access);
  Value lowerModify(ModifyOp modify, Value pointer);
  Value lowerCompareExchange(CompareExchangeOp exchange, Value pointer);
  Value lowerBallot(Value condition);
  Value lowerInSpace(Space space);
  Value lowerQuery();
  bool needsBuiltIn();

  Value getPointer(AccessOp access);
  Value castPointer(Value pointer, unsigned addressSpace);
  Value getAddress(Value pointer) {
    return LLVM::PtrToIntOp::create(builder, builder.getI64Type(), pointer);
  }
  template <typename T>
  Value constant(T number, unsigned bits = 32) {
    return LLVM::ConstantOp::create(builder, builder.getIntegerType(bits),
                                    static_cast<int64_t>(number));
  }
  Value getSemantics(Order order);

  /// Calls `__spirv_NAME`. `parameters` is their mangling.
  Value call(const Twine &name, const Twine &parameters, Type result,
             ValueRange arguments);
  /// Calls a built-in that takes the pointer, the scope, the semantics for each
  /// of `orders`, and the values.
  Value callAtomic(StringRef name, Value pointer, ArrayRef<Order> orders,
                   ValueRange values);

  Operation *op;
  SmallVector<Value> operands;
  ImplicitLocOpBuilder builder;
  /// What an access reads or writes. A pointer is an integer here.
  Type cellType;
};
} // namespace

constexpr unsigned genericSpace = 4;

static const KindSpelling &spell(Kind kind) {
  using Op = LLVM::AtomicBinOp;
  static constexpr KindSpelling spellings[] = {
      {Kind::AddI, Op::add, "IAdd"},
      {Kind::AndI, Op::_and, "And"},
      {Kind::OrI, Op::_or, "Or"},
      {Kind::XOrI, Op::_xor, "Xor"},
      {Kind::MinS, Op::min, "SMin"},
      {Kind::MinU, Op::umin, "UMin"},
      {Kind::MaxS, Op::max, "SMax"},
      {Kind::MaxU, Op::umax, "UMax"},
      {Kind::AddF, Op::fadd, "FAddEXT"},
      {Kind::MinNumF, Op::fmin, "FMinEXT"},
      {Kind::MaxNumF, Op::fmax, "FMaxEXT"},
      {Kind::Assign, Op::xchg, "Exchange"}};
  // Legalising leaves no other kind.
  return *llvm::find_if(spellings, [&](const KindSpelling &spelling) {
    return spelling.kind == kind;
  });
}

static const ScopeSpelling &spell(Scope scope) {
  static constexpr ScopeSpelling spellings[] = {
      {"subgroup", spirv::Scope::Subgroup},
      {"workgroup", spirv::Scope::Workgroup},
      {"device", spirv::Scope::Device}, // There are no clusters.
      {"device", spirv::Scope::Device},
      {"", spirv::Scope::CrossDevice}};
  return spellings[static_cast<unsigned>(scope)];
}

static StringRef mangle(Type type, bool isUnsigned) {
  if (isa<FloatType>(type))
    return type.isF16() ? "Dh" : type.isF32() ? "f" : "d";
  if (type.isInteger(16))
    return isUnsigned ? "t" : "s";
  if (type.isInteger(32))
    return isUnsigned ? "j" : "i";
  return isUnsigned ? "m" : "l";
}

Value Lowering::getSemantics(Order order) {
  using Bits = spirv::MemorySemantics;
  static constexpr Bits orders[] = {Bits::None, Bits::Acquire, Bits::Release,
                                    Bits::AcquireRelease,
                                    Bits::SequentiallyConsistent};
  Bits bits = orders[static_cast<unsigned>(order)];
  // Both memories, since a flag in one may guard data in the other.
  if (order != Order::Relaxed)
    bits = bits | Bits::WorkgroupMemory | Bits::CrossWorkgroupMemory;
  return constant(bits);
}

Value Lowering::call(const Twine &name, const Twine &parameters, Type result,
                     ValueRange arguments) {
  std::string plain = ("__spirv_" + name).str();
  std::string symbol = ("_Z" + Twine(plain.size()) + plain + parameters).str();
  // The declarations are at the start, where a search finds them at once.
  Block *module = op->getParentOfType<FunctionOpInterface>()->getBlock();
  LLVM::LLVMFuncOp function;
  for (Operation &candidate : *module) {
    auto declared = dyn_cast<LLVM::LLVMFuncOp>(candidate);
    if (!declared || !declared.isExternal())
      break;
    if (declared.getName() == symbol)
      function = declared;
  }
  if (!function) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(module);
    function = LLVM::LLVMFuncOp::create(
        builder, symbol,
        LLVM::LLVMFunctionType::get(
            result ? result : LLVM::LLVMVoidType::get(builder.getContext()),
            llvm::to_vector(arguments.getTypes())));
    function.setCConv(LLVM::CConv::SPIR_FUNC);
    function.setNoUnwind(true);
    function.setConvergent(
        isa<ActiveLanesOp, BallotOp, ShuffleOp, gpu::BarrierOp>(op));
  }
  auto call = LLVM::CallOp::create(builder, function, arguments);
  call.setCConv(LLVM::CConv::SPIR_FUNC);
  return call.getResult();
}

Value Lowering::callAtomic(StringRef name, Value pointer,
                           ArrayRef<Order> orders, ValueRange values) {
  auto access = cast<AccessOp>(op);
  StringRef cell = mangle(cellType, name.starts_with("U"));
  unsigned addressSpace =
      cast<LLVM::LLVMPointerType>(pointer.getType()).getAddressSpace();
  std::string parameters = ("PU3AS" + Twine(addressSpace) + cell + "i").str();
  SmallVector<Value> arguments = {pointer,
                                  constant(spell(access.getScope()).operand)};
  for (Order order : orders) {
    arguments.push_back(getSemantics(order));
    parameters += "i";
  }
  for (Value value : values) {
    arguments.push_back(value);
    parameters += cell;
  }
  return call("Atomic" + name, parameters, isa<StoreOp>(op) ? Type() : cellType,
              arguments);
}

Value Lowering::castPointer(Value pointer, unsigned addressSpace) {
  return builder.createOrFold<LLVM::AddrSpaceCastOp>(
      LLVM::LLVMPointerType::get(builder.getContext(), addressSpace), pointer);
}

Value Lowering::getPointer(AccessOp access) {
  Value pointer = operands[access.getBaseMutable().getOperandNumber()];
  if (std::optional<Space> space = access.getSpace();
      space && space != Space::Generic)
    pointer = castPointer(pointer, getAddressSpace(*space));
  return applyView(builder, pointer, access.getView());
}

bool Lowering::needsBuiltIn() {
  Request request = Request::of(op);
  // No built-in takes a bf16.
  return !request.type.isBF16() &&
         (request.order != Order::Relaxed || request.scope == Scope::System);
}

Value Lowering::lowerModify(ModifyOp modify, Value pointer) {
  const KindSpelling &kind = spell(modify.getKind());
  if (needsBuiltIn())
    return callAtomic(kind.builtIn, pointer, modify.getOrder(), operands[0]);
  return LLVM::AtomicRMWOp::create(
      builder, kind.instruction, pointer, operands[0],
      LLVM::AtomicOrdering::monotonic, spell(modify.getScope()).syncScope,
      getStorageBits(modify.getType()) / 8, modify.getIsVolatile());
}

Value Lowering::lowerCompareExchange(CompareExchangeOp exchange,
                                     Value pointer) {
  if (needsBuiltIn())
    return callAtomic("CompareExchange", pointer,
                      {Request::of(op).order, exchange.getFailureOrder()},
                      {operands[1], operands[0]});
  Value pair = LLVM::AtomicCmpXchgOp::create(
      builder, pointer, operands[0], operands[1],
      LLVM::AtomicOrdering::monotonic, LLVM::AtomicOrdering::monotonic,
      spell(exchange.getScope()).syncScope,
      getStorageBits(exchange.getAccessType()) / 8, /*isWeak=*/false,
      exchange.getIsVolatile());
  return LLVM::ExtractValueOp::create(builder, pair, 0);
}

SmallVector<Value, 2> Lowering::lowerAccess(AccessOp access) {
  Value pointer = getPointer(access);
  if (auto modify = dyn_cast<ModifyOp>(op))
    return {lowerModify(modify, pointer)};
  if (isa<LoadOp>(op))
    return {callAtomic("Load", pointer, access.getOrder(), {})};
  if (isa<StoreOp>(op)) {
    callAtomic("Store", pointer, access.getOrder(), operands[0]);
    return {};
  }
  Value old = lowerCompareExchange(cast<CompareExchangeOp>(op), pointer);
  return {old, LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::eq, old,
                                    operands[0])};
}

/// SPIR-V has no atomics on pointers.
SmallVector<Value, 2> Lowering::lowerOnNumbers(AccessOp access) {
  Type type = access.getAccessType();
  cellType = isPointerType(type) ? builder.getI64Type() : type;
  if (cellType == type)
    return lowerAccess(access);
  for (unsigned i = 0; i < access.getBaseMutable().getOperandNumber(); ++i)
    operands[i] = getAddress(operands[i]);
  SmallVector<Value, 2> results = lowerAccess(access);
  if (!results.empty())
    results[0] = LLVM::IntToPtrOp::create(builder, type, results[0]);
  return results;
}

SmallVector<Value, 2> Lowering::lowerBetweenBarriers(AccessOp access) {
  auto fence = [&](spirv::MemorySemantics semantics) {
    if (semantics != spirv::MemorySemantics::None)
      call("MemoryBarrier", "ii", nullptr,
           {constant(spell(access.getScope()).operand), constant(semantics)});
  };
  KernelBarriers barriers(
      access, needsBuiltIn() ? std::optional(getSpaces(access).summarize())
                             : std::nullopt);
  fence(barriers.before);
  SmallVector<Value, 2> results = lowerOnNumbers(access);
  fence(barriers.after);
  return results;
}

/// SPIR-V takes no list of lanes: those that are active take part.
Value Lowering::lowerBallot(Value condition) {
  Value words = call("GroupNonUniformBallot", "ib",
                     VectorType::get(4, builder.getI32Type()),
                     {constant(spirv::Scope::Subgroup), condition});
  auto getWord = [&](unsigned i) -> Value {
    return LLVM::ExtractElementOp::create(builder, words, constant(i));
  };
  Type type = op->getResult(0).getType();
  if (type.isInteger(32))
    return getWord(0);
  Value low = LLVM::ZExtOp::create(builder, type, getWord(0));
  Value high = LLVM::ZExtOp::create(builder, type, getWord(1));
  return LLVM::OrOp::create(
      builder, low, LLVM::ShlOp::create(builder, high, constant(32, 64)));
}

Value Lowering::lowerInSpace(Space space) {
  using Storage = spirv::StorageClass;
  auto [name, storage, addressSpace] =
      space == Space::Global ? std::tuple("Global", Storage::CrossWorkgroup, 1)
      : space == Space::Workgroup ? std::tuple("Local", Storage::Workgroup, 3)
                                  : std::tuple("Private", Storage::Function, 0);
  Value named =
      call(Twine("GenericCastToPtrExplicit_To") + name, "PU3AS4ci",
           LLVM::LLVMPointerType::get(builder.getContext(), addressSpace),
           {castPointer(operands[0], genericSpace), constant(storage)});
  Value address = getAddress(named);
  return LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::ne, address,
                              constant(0, 64));
}

/// Reads one of the numbers that say where a thread is.
Value Lowering::lowerQuery() {
  StringRef name =
      llvm::TypeSwitch<Operation *, StringRef>(op)
          .Case([](gpu::ThreadIdOp) { return "LocalInvocationId"; })
          .Case([](gpu::GlobalIdOp) { return "GlobalInvocationId"; })
          .Case([](gpu::BlockIdOp) { return "WorkgroupId"; })
          .Case([](gpu::BlockDimOp) { return "WorkgroupSize"; })
          .Case([](gpu::GridDimOp) { return "NumWorkgroups"; })
          .Case([](gpu::SubgroupIdOp) { return "SubgroupId"; })
          .Case([](gpu::SubgroupSizeOp) { return "SubgroupMaxSize"; })
          .Case([](gpu::NumSubgroupsOp) { return "NumSubgroups"; })
          .Default(StringRef("SubgroupLocalInvocationId"));
  Type i64 = builder.getI64Type();
  if (auto dimension = op->getAttrOfType<gpu::DimensionAttr>("dimension"))
    return call("BuiltIn" + name, "i", i64, constant(dimension.getValue()));
  return LLVM::ZExtOp::create(
      builder, i64, call("BuiltIn" + name, "v", builder.getI32Type(), {}));
}

SmallVector<Value, 2> Lowering::run() {
  Type i32 = builder.getI32Type();
  if (auto access = dyn_cast<AccessOp>(op))
    return lowerBetweenBarriers(access);
  if (isa<gpu::BarrierOp>(op)) {
    Value workgroup = constant(spirv::Scope::Workgroup);
    call("ControlBarrier", "iii", nullptr,
         {workgroup, workgroup, getSemantics(Order::SeqCst)});
    return {};
  }
  if (auto fence = dyn_cast<FenceOp>(op)) {
    call("MemoryBarrier", "ii", nullptr,
         {constant(spell(fence.getScope()).operand),
          getSemantics(fence.getOrder())});
    return {};
  }
  if (isa<AddressOp>(op))
    return {getAddress(operands[0])};
  if (auto test = dyn_cast<InSpaceOp>(op))
    return {lowerInSpace(test.getSpace())};
  if (isa<ActiveLanesOp, BallotOp>(op))
    return {lowerBallot(isa<BallotOp>(op) ? operands[0] : constant(1, 1))};
  if (isa<ShuffleOp>(op))
    return {call("GroupNonUniformShuffle", "iij", i32,
                 {constant(spirv::Scope::Subgroup), operands[0], operands[1]})};
  return {lowerQuery()};
}

static LogicalResult checkLegal(AccessOp op, const Target &target) {
  if (target.api != Api::LevelZero)
    return emitError(op.getLoc()) << target.name << " does not run SPIR";
  Request request = Request::of(op);
  if (!isa<LLVM::LLVMPointerType>(op.getBase().getType()) ||
      !chooseStrategy(request, target).isLegal() || needsExactSum(op))
    return emitError(op.getLoc())
           << "this op is not one instruction on a pointer; run "
              "gpuatomic-legalize and convert-memref-to-pointers first";
  return success();
}

namespace {
template <typename OpT>
struct Lower : ConvertOpToLLVMPattern<OpT> {
  using ConvertOpToLLVMPattern<OpT>::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(OpT op, typename OpT::Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    rewriter.replaceOp(op, Lowering(op, adaptor.getOperands(), rewriter).run());
    return success();
  }
};

struct ConvertGPUAtomicToLLVM
    : TargetPass<gpuatomic::impl::ConvertGPUAtomicToLLVMPassBase<
          ConvertGPUAtomicToLLVM>> {
  using TargetPass::TargetPass;

  LogicalResult run(const TargetLookup &targets) override {
    if (failed(forEach<AccessOp>(targets, checkLegal)))
      return failure();
    LLVMTypeConverter converter(&getContext());
    RewritePatternSet patterns(&getContext());
    patterns
        .add<Lower<ModifyOp>, Lower<CompareExchangeOp>, Lower<LoadOp>,
             Lower<StoreOp>, Lower<FenceOp>, Lower<AddressOp>, Lower<InSpaceOp>,
             Lower<ActiveLanesOp>, Lower<BallotOp>, Lower<ShuffleOp>>(
            converter);
    patterns.add<Lower<gpu::BarrierOp>, Lower<gpu::ThreadIdOp>,
                 Lower<gpu::GlobalIdOp>, Lower<gpu::BlockIdOp>,
                 Lower<gpu::BlockDimOp>, Lower<gpu::GridDimOp>,
                 Lower<gpu::SubgroupIdOp>, Lower<gpu::SubgroupSizeOp>,
                 Lower<gpu::NumSubgroupsOp>, Lower<gpu::LaneIdOp>>(converter);
    index::populateIndexToLLVMConversionPatterns(converter, patterns);
    ub::populateUBToLLVMConversionPatterns(converter, patterns);
    populateComplexToLLVMConversionPatterns(converter, patterns);
    populateVectorToLLVMConversionPatterns(converter, patterns);
    arith::populateArithToLLVMConversionPatterns(converter, patterns);
    cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
    populateFuncToLLVMConversionPatterns(converter, patterns);
    populateMathToLLVMConversionPatterns(converter, patterns);
    LLVMConversionTarget target(getContext());
    target.addLegalOp<gpu::GPUModuleOp>();
    return applyFullConversion(getOperation(), target, std::move(patterns));
  }
};
} // namespace
