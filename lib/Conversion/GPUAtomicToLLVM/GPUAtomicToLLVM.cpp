//===- GPUAtomicToLLVM.cpp - gpuatomic ops for SPIR -----------------------===//
//
// A relaxed update is one of LLVM's own instructions. The rest are `__spirv_*`
// built-ins, which LLVM's back end and the Khronos translator both take word
// for word. LLVM 22 would leave the storage bits out of an order, so that it
// orders no memory, and would make an atomic load or store a plain one.
//
//===----------------------------------------------------------------------===//

#include "Conversion/GPUAtomicToLLVM/GPUAtomicToLLVM.h"

#include "gpuatomic/Analysis/Strategy.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVEnums.h"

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

class Speller {
public:
  Speller(Operation *op, ValueRange operands, OpBuilder &rewriter)
      : op(op), operands(operands), builder(op->getLoc(), rewriter) {}

  /// Gives the values that replace the op's results.
  SmallVector<Value, 2> run();

private:
  SmallVector<Value, 2> spellAccess(AccessOp access);
  Value spellModify(ModifyOp modify, Value pointer);
  Value spellCompareExchange(CompareExchangeOp exchange, Value pointer);
  Value spellBallot(Value condition);
  Value spellInSpace(Space space);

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
  ValueRange operands;
  ImplicitLocOpBuilder builder;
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
      {"device", spirv::Scope::Device},
      {"", spirv::Scope::CrossDevice}};
  return spellings[static_cast<unsigned>(scope)];
}

static StringRef mangle(Type type, bool isUnsigned) {
  if (isa<FloatType>(type))
    return type.isF16() ? "Dh" : type.isF32() ? "f" : "d";
  if (type.isInteger(32))
    return isUnsigned ? "j" : "i";
  return isUnsigned ? "m" : "l";
}

Value Speller::getSemantics(Order order) {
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

Value Speller::call(const Twine &name, const Twine &parameters, Type result,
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
    function.setConvergent(isa<ActiveLanesOp, BallotOp, ShuffleOp>(op));
  }
  auto call = LLVM::CallOp::create(builder, function, arguments);
  call.setCConv(LLVM::CConv::SPIR_FUNC);
  return call.getResult();
}

Value Speller::callAtomic(StringRef name, Value pointer, ArrayRef<Order> orders,
                          ValueRange values) {
  auto access = cast<AccessOp>(op);
  StringRef cell = mangle(access.getAccessType(), name.starts_with("U"));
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
  return call("Atomic" + name, parameters,
              isa<StoreOp>(op) ? Type() : access.getAccessType(), arguments);
}

Value Speller::castPointer(Value pointer, unsigned addressSpace) {
  return builder.createOrFold<LLVM::AddrSpaceCastOp>(
      LLVM::LLVMPointerType::get(builder.getContext(), addressSpace), pointer);
}

Value Speller::getPointer(AccessOp access) {
  Value pointer = operands[access.getBaseMutable().getOperandNumber()];
  if (std::optional<Space> space = access.getSpace();
      space && space != Space::Generic)
    pointer = castPointer(pointer, getAddressSpace(*space));
  if (access.getView() != View::Word)
    return pointer;
  // Stepping back, unlike a cast from an integer, lets the driver see which
  // buffer the pointer is in.
  Value address = getAddress(pointer);
  Value offset = LLVM::AndOp::create(builder, address, constant(3, 64));
  Value back = LLVM::SubOp::create(builder, constant(0, 64), offset);
  return LLVM::GEPOp::create(builder, pointer.getType(), builder.getI8Type(),
                             pointer, back);
}

Value Speller::spellModify(ModifyOp modify, Value pointer) {
  const KindSpelling &kind = spell(modify.getKind());
  if (modify.getOrder() != Order::Relaxed)
    return callAtomic(kind.builtIn, pointer, modify.getOrder(), operands[0]);
  return LLVM::AtomicRMWOp::create(builder, kind.instruction, pointer,
                                   operands[0], LLVM::AtomicOrdering::monotonic,
                                   spell(modify.getScope()).syncScope,
                                   getStorageBits(modify.getType()) / 8);
}

Value Speller::spellCompareExchange(CompareExchangeOp exchange, Value pointer) {
  Order order = Request::of(op).order;
  if (order != Order::Relaxed)
    return callAtomic("CompareExchange", pointer,
                      {order, exchange.getFailureOrder()},
                      {operands[1], operands[0]});
  Value pair = LLVM::AtomicCmpXchgOp::create(
      builder, pointer, operands[0], operands[1],
      LLVM::AtomicOrdering::monotonic, LLVM::AtomicOrdering::monotonic,
      spell(exchange.getScope()).syncScope,
      getStorageBits(exchange.getAccessType()) / 8);
  return LLVM::ExtractValueOp::create(builder, pair, 0);
}

SmallVector<Value, 2> Speller::spellAccess(AccessOp access) {
  Value pointer = getPointer(access);
  if (auto modify = dyn_cast<ModifyOp>(op))
    return {spellModify(modify, pointer)};
  if (isa<LoadOp>(op))
    return {callAtomic("Load", pointer, access.getOrder(), {})};
  if (isa<StoreOp>(op)) {
    callAtomic("Store", pointer, access.getOrder(), operands[0]);
    return {};
  }
  Value old = spellCompareExchange(cast<CompareExchangeOp>(op), pointer);
  return {old, LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::eq, old,
                                    operands[0])};
}

/// SPIR-V takes no list of lanes: those that are active take part.
Value Speller::spellBallot(Value condition) {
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

Value Speller::spellInSpace(Space space) {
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

SmallVector<Value, 2> Speller::run() {
  Type i32 = builder.getI32Type();
  if (auto access = dyn_cast<AccessOp>(op))
    return spellAccess(access);
  if (auto fence = dyn_cast<FenceOp>(op)) {
    call("MemoryBarrier", "ii", nullptr,
         {constant(spell(fence.getScope()).operand),
          getSemantics(fence.getOrder())});
    return {};
  }
  if (isa<AddressOp>(op))
    return {getAddress(operands[0])};
  if (auto test = dyn_cast<InSpaceOp>(op))
    return {spellInSpace(test.getSpace())};
  if (isa<ActiveLanesOp, BallotOp>(op))
    return {spellBallot(isa<BallotOp>(op) ? operands[0] : constant(1, 1))};
  if (isa<ShuffleOp>(op))
    return {call("GroupNonUniformShuffle", "iij", i32,
                 {constant(spirv::Scope::Subgroup), operands[0], operands[1]})};
  Value lane = call("BuiltInSubgroupLocalInvocationId", "v", i32, {});
  return {LLVM::ZExtOp::create(builder, builder.getI64Type(), lane)};
}

namespace {
template <typename OpT>
struct Spell : ConvertOpToLLVMPattern<OpT> {
  using ConvertOpToLLVMPattern<OpT>::ConvertOpToLLVMPattern;

  LogicalResult
  matchAndRewrite(OpT op, typename OpT::Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    rewriter.replaceOp(op, Speller(op, adaptor.getOperands(), rewriter).run());
    return success();
  }
};

struct ConvertGPUAtomicToLLVM
    : PassWrapper<ConvertGPUAtomicToLLVM, OperationPass<gpu::GPUModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ConvertGPUAtomicToLLVM)

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<LLVM::LLVMDialect>();
  }

  void runOnOperation() override {
    LLVMTypeConverter converter(&getContext());
    RewritePatternSet patterns(&getContext());
    patterns.add<Spell<ModifyOp>, Spell<CompareExchangeOp>, Spell<LoadOp>,
                 Spell<StoreOp>, Spell<FenceOp>, Spell<AddressOp>,
                 Spell<InSpaceOp>, Spell<ActiveLanesOp>, Spell<BallotOp>,
                 Spell<ShuffleOp>, Spell<gpu::LaneIdOp>>(converter);
    arith::populateArithToLLVMConversionPatterns(converter, patterns);
    cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
    populateFuncToLLVMConversionPatterns(converter, patterns);
    populateMathToLLVMConversionPatterns(converter, patterns);
    LLVMConversionTarget target(getContext());
    target.addLegalOp<gpu::GPUModuleOp>();
    if (failed(
            applyFullConversion(getOperation(), target, std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace

std::unique_ptr<Pass> gpuatomic::createConvertGPUAtomicToLLVMPass() {
  return std::make_unique<ConvertGPUAtomicToLLVM>();
}
