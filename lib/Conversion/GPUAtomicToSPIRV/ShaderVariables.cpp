//===- ShaderVariables.cpp - Memory that has no addresses -----------------===//

#include "Conversion/GPUAtomicToSPIRV/ShaderVariables.h"

#include "Conversion/GPUAtomicToSPIRV/Layout.h"
#include "Transforms/Emitter.h"
#include "Transforms/PassDetail.h"
#include "gpuatomic/Analysis/Spaces.h"
#include "gpuatomic/Transforms/Legalize.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace gpuatomic;

/// No buffer's address has a high half that starts so. The space follows, then
/// the variable's number.
constexpr uint64_t tagPrefix = 0xff0;
constexpr unsigned tagNumberBits = 20;

static Value getBase(Operation *op) {
  if (auto access = dyn_cast<AccessOp>(op))
    return access.getBase();
  if (auto store = dyn_cast<LLVM::StoreOp>(op))
    return store.getAddr();
  return isa<LLVM::LoadOp>(op) ? op->getOperand(0) : nullptr;
}

static Type getAccessType(Operation *op) {
  if (auto access = dyn_cast<AccessOp>(op))
    return access.getAccessType();
  return (isa<LLVM::LoadOp>(op) ? op->getResult(0) : op->getOperand(0))
      .getType();
}

static Space getSpace(LLVM::GlobalOp global) {
  std::optional<Space> space = getDeclaredSpace(
      LLVM::LLVMPointerType::get(global.getContext(), global.getAddrSpace()));
  return space && space != Space::Generic ? *space : Space::Global;
}

/// Up to the 64 bits of the widest element.
static unsigned getAlignmentBits(Operation *op) {
  auto bytes = op->getAttrOfType<IntegerAttr>("alignment");
  return bytes && bytes.getInt() > 0 ? 8 * std::min<int64_t>(bytes.getInt(), 8)
                                     : 64;
}

static bool isFloatAtomic(Operation *op) {
  return isa<ModifyOp>(op) && isa<FloatType>(getAccessType(op));
}

/// Tells whether `op` works on an array of `element`, a float type.
static bool suitsFloats(Operation *op, Type element) {
  Type type = getAccessType(op);
  if (!isa<AccessOp>(op))
    return getStorageBits(getElementTypeOrSelf(type)) >=
           getStorageBits(element);
  auto modify = dyn_cast<ModifyOp>(op);
  bool onlyMoves =
      isa<LoadOp, StoreOp>(op) || (modify && modify.getKind() == Kind::Assign);
  return type == element ||
         (onlyMoves && getStorageBits(type) == getStorageBits(element));
}

namespace {
class Resolver {
public:
  Resolver(gpu::GPUModuleOp module, const Target &target)
      : module(module), target(target), symbols(module), rewriter(module) {}

  LogicalResult run();

private:
  using Variables = SmallVector<LLVM::GlobalOp, 2>;
  using Accesses = llvm::MapVector<Operation *, SmallVector<Operation *>>;

  LogicalResult moveAllocaToModule(LLVM::AllocaOp alloca);
  void findEscaped();
  /// The variables that `op` may reach. A null one stands for a buffer.
  FailureOr<Variables> findVariables(Operation *op);
  FailureOr<Accesses> findAccesses();
  LogicalResult turnClashingFloatsIntoLoops();
  LogicalResult chooseElement(LLVM::GlobalOp global, ArrayRef<Operation *> ops);

  Emitter::Values dispatch(Emitter &emit, Operation *op,
                           ArrayRef<LLVM::GlobalOp> variables);
  Emitter::Values bind(Emitter &emit, Operation *op, LLVM::GlobalOp variable);
  Value load(Emitter &emit, LLVM::GlobalOp variable, Value pointer, Type type);
  void store(Emitter &emit, LLVM::GlobalOp variable, Value pointer,
             Value value);
  void replacePointers();

  static Value getTag(Emitter &emit, Value pointer) {
    return emit.shr(emit.create<AddressOp>(pointer, ValueRange()), 32);
  }
  static uint64_t getSpaceTag(Space space) {
    return tagPrefix | static_cast<uint64_t>(space);
  }

  gpu::GPUModuleOp module;
  const Target &target;
  SymbolTable symbols;
  IRRewriter rewriter;
  DenseMap<Operation *, uint64_t> tags;
  /// The constant tables that a pointer of unknown origin may be in.
  Variables escaped;
};
} // namespace

LogicalResult Resolver::moveAllocaToModule(LLVM::AllocaOp alloca) {
  FailureOr<uint64_t> words = countWords(alloca);
  if (failed(words))
    return failure();
  rewriter.clearInsertionPoint();
  auto global = LLVM::GlobalOp::create(
      rewriter, alloca.getLoc(),
      LLVM::LLVMArrayType::get(rewriter.getI64Type(), *words),
      /*isConstant=*/false, LLVM::Linkage::Internal, "private_array",
      Attribute(),
      /*alignment=*/0, getAddressSpace(Space::Private));
  symbols.insert(global, module.getBody()->begin());
  rewriter.setInsertionPoint(alloca);
  Value address = LLVM::AddressOfOp::create(rewriter, alloca.getLoc(), global);
  rewriter.replaceOp(alloca, rewriter.createOrFold<LLVM::AddrSpaceCastOp>(
                                 alloca.getLoc(), alloca.getType(), address));
  return success();
}

void Resolver::findEscaped() {
  module.walk([&](Operation *op) {
    if (!isa<LLVM::PtrToIntOp, LLVM::StoreOp, AddressOp, StoreOp, ModifyOp,
             CompareExchangeOp>(op))
      return;
    // The location of a write is its last operand.
    for (Value pointer : op->getOperands().drop_back(getBase(op) ? 1 : 0)) {
      if (!isPointerType(pointer.getType()))
        continue;
      for (Value origin : getOrigins(pointer)) {
        auto address = origin.getDefiningOp<LLVM::AddressOfOp>();
        auto global =
            address ? symbols.lookup<LLVM::GlobalOp>(address.getGlobalName())
                    : nullptr;
        if (global && getSpace(global) == Space::Global &&
            !llvm::is_contained(escaped, global))
          escaped.push_back(global);
      }
    }
  });
}

FailureOr<Resolver::Variables> Resolver::findVariables(Operation *op) {
  auto access = dyn_cast<AccessOp>(op);
  SpaceSet spaces = access ? getSpaces(access) : getSpaces(getBase(op));
  Variables variables;
  auto add = [&](LLVM::GlobalOp global) {
    if (spaces.contains(getSpace(global)) &&
        !llvm::is_contained(variables, global))
      variables.push_back(global);
  };
  bool reachesBuffer = false;
  for (Value origin : getOrigins(getBase(op))) {
    // No valid access goes through a null pointer.
    if (origin.getDefiningOp<LLVM::ZeroOp>())
      continue;
    auto address = origin.getDefiningOp<LLVM::AddressOfOp>();
    if (!address && getSpaces(origin) != Space::Global)
      return emitError(op->getLoc())
             << "this access needs generic pointers, which " << target.name
             << " lacks: a pointer that is loaded, or made from an integer, "
                "must have the type of a global one";
    auto global = address
                      ? symbols.lookup<LLVM::GlobalOp>(address.getGlobalName())
                      : nullptr;
    if (global)
      add(global);
    else
      reachesBuffer |= spaces.contains(Space::Global);
    // Only a load can be from a constant.
    if (!global && !isKernelArgument(origin) && isa<LLVM::LoadOp>(op))
      llvm::for_each(escaped, add);
  }
  if (reachesBuffer || variables.empty())
    variables.push_back(nullptr);
  return variables;
}

FailureOr<Resolver::Accesses> Resolver::findAccesses() {
  Accesses accesses;
  for (Operation *op : collect<Operation *>(module)) {
    if (!getBase(op))
      continue;
    FailureOr<Variables> variables = findVariables(op);
    if (failed(variables))
      return failure();
    for (LLVM::GlobalOp variable : *variables)
      if (variable)
        accesses[variable].push_back(op);
  }
  return accesses;
}

/// An array is of floats or of integers. If it needs both, integers win.
LogicalResult Resolver::turnClashingFloatsIntoLoops() {
  Target weaker = target;
  for (auto &[instruction, support] : weaker.atomics)
    if (instruction.operation != Instruction::Operation::Int64)
      support = Support::Absent;
  RewritePatternSet set(module.getContext());
  populateLegalizePatterns(set, weaker);
  FrozenRewritePatternSet patterns(std::move(set));

  // An op that may reach two arrays can pass a clash from one to the other.
  while (true) {
    FailureOr<Accesses> accesses = findAccesses();
    if (failed(accesses))
      return failure();
    SetVector<Operation *> clashing;
    for (const auto &[variable, ops] : *accesses) {
      const auto *first = llvm::find_if(ops, isFloatAtomic);
      if (first != ops.end() && !llvm::all_of(ops, [&](Operation *op) {
            return suitsFloats(op, getAccessType(*first));
          }))
        clashing.insert_range(llvm::make_filter_range(ops, isFloatAtomic));
    }
    bool changed = false;
    if (!clashing.empty())
      (void)applyOpPatternsGreedily(
          clashing.getArrayRef(), patterns,
          GreedyRewriteConfig().setStrictness(
              GreedyRewriteStrictness::ExistingAndNewOps),
          &changed);
    if (!changed)
      return success(clashing.empty());
  }
}

LogicalResult Resolver::chooseElement(LLVM::GlobalOp global,
                                      ArrayRef<Operation *> ops) {
  if (getSpace(global) == Space::Global && !global.getConstant())
    return emitError(global.getLoc())
           << target.name << " has no global variables that a kernel can "
           << "change; pass the buffer as an argument";
  unsigned bits = 64;
  Type element;
  for (Operation *op : ops) {
    Type type = getElementTypeOrSelf(getAccessType(op));
    bits = std::min({bits, getStorageBits(type), getAlignmentBits(op)});
    if (!isa<AccessOp>(op))
      continue;
    if (element && getStorageBits(element) != getStorageBits(type))
      return emitError(op->getLoc()) << "on " << target.name
                                     << ", the atomics on one workgroup array "
                                        "must all have one width";
    if (isFloatAtomic(op))
      element = type;
    else if (!element)
      element = rewriter.getIntegerType(getStorageBits(type));
  }
  if (!element)
    element = rewriter.getIntegerType(bits);
  for (Operation *op : ops)
    if (getAlignmentBits(op) <
        std::min(getStorageBits(element),
                 getStorageBits(getElementTypeOrSelf(getAccessType(op)))))
      return emitError(op->getLoc())
             << "on " << target.name
             << ", an array with atomics takes only aligned accesses";

  auto words = dyn_cast<LLVM::LLVMArrayType>(global.getGlobalType());
  if (!words || !words.getElementType().isInteger(64))
    return emitError(global.getLoc(), "declare this array as a memref.global");
  int64_t count = words.getNumElements() * 64 / getStorageBits(element);
  global.setGlobalType(LLVM::LLVMArrayType::get(element, count));
  if (auto value =
          dyn_cast_or_null<DenseElementsAttr>(global.getValueOrNull())) {
    auto raw = llvm::to_vector(value.getValues<uint64_t>());
    global.setValueAttr(DenseElementsAttr::getFromRawBuffer(
        RankedTensorType::get(count, element),
        ArrayRef(reinterpret_cast<const char *>(raw.data()), raw.size() * 8)));
  }
  return success();
}

static unsigned getElementBits(LLVM::GlobalOp variable) {
  return getStorageBits(
      cast<LLVM::LLVMArrayType>(variable.getGlobalType()).getElementType());
}

template <typename OpT>
static OpT boundTo(LLVM::GlobalOp variable, OpT op) {
  op->setAttr(variableAttrName, FlatSymbolRefAttr::get(variable));
  return op;
}

static Value addBits(Emitter &emit, Value pointer, unsigned bits) {
  return emit.fold<LLVM::GEPOp>(pointer.getType(), emit.getInt(8), pointer,
                                ArrayRef<LLVM::GEPArg>(int32_t(bits / 8)));
}

/// Where a narrow value starts in the element that holds it.
static Value getShift(Emitter &emit, Value pointer, unsigned elementBits) {
  Value address = emit.create<AddressOp>(pointer, ValueRange());
  Value offset = emit.resize(address, emit.getInt(elementBits));
  return emit.shl(emit.bitAnd(offset, elementBits / 8 - 1), 3);
}

Value Resolver::load(Emitter &emit, LLVM::GlobalOp variable, Value pointer,
                     Type type) {
  unsigned bits = getStorageBits(getElementTypeOrSelf(type));
  if (auto vector = dyn_cast<VectorType>(type)) {
    SmallVector<Value> elements;
    for (int64_t i = 0; i < vector.getNumElements(); ++i)
      elements.push_back(load(emit, variable, addBits(emit, pointer, i * bits),
                              vector.getElementType()));
    return emit.create<vector::FromElementsOp>(type, elements);
  }
  unsigned width = getElementBits(variable);
  if (bits == width)
    return boundTo(variable, emit.create<LLVM::LoadOp>(type, pointer));

  Value all = emit.constant(emit.getInt(bits), 0);
  for (unsigned low = 0; low < bits; low += width) {
    Value piece =
        load(emit, variable, addBits(emit, pointer, low), emit.getInt(width));
    if (bits < width)
      piece = emit.shr(piece, getShift(emit, pointer, width));
    all = emit.bitOr(all, emit.shl(emit.resize(piece, all.getType()), low));
  }
  return isPointerType(type) ? emit.create<LLVM::IntToPtrOp>(type, all)
                             : emit.fromBits(all, type);
}

void Resolver::store(Emitter &emit, LLVM::GlobalOp variable, Value pointer,
                     Value value) {
  unsigned bits = getStorageBits(getElementTypeOrSelf(value));
  if (auto vector = dyn_cast<VectorType>(value.getType())) {
    for (int64_t i = 0; i < vector.getNumElements(); ++i)
      store(emit, variable, addBits(emit, pointer, i * bits),
            emit.create<vector::ExtractOp>(value, i));
    return;
  }
  unsigned width = getElementBits(variable);
  if (bits == width) {
    boundTo(variable, emit.create<LLVM::StoreOp>(value, pointer));
    return;
  }

  Type element = emit.getInt(width);
  Value all = isPointerType(value.getType())
                  ? emit.create<LLVM::PtrToIntOp>(emit.getInt(64), value)
                  : emit.toBits(value);
  if (bits > width) {
    for (unsigned low = 0; low < bits; low += width)
      store(emit, variable, addBits(emit, pointer, low),
            emit.resize(emit.shr(all, low), element));
    return;
  }
  // Other threads may be storing to the rest of the element.
  Cell cell(pointer, {}, Scope::Workgroup);
  cell.space = Space::Workgroup;
  Value shift = getShift(emit, pointer, width);
  Value others = emit.bitNot(emit.shl((int64_t(1) << bits) - 1, shift));
  boundTo(variable, emit.create<ModifyOp>(Kind::AndI, others, cell));
  Value field = emit.shl(emit.resize(all, element), shift);
  boundTo(variable, emit.create<ModifyOp>(Kind::OrI, field, cell));
}

Emitter::Values Resolver::bind(Emitter &emit, Operation *op,
                               LLVM::GlobalOp variable) {
  if (!variable || isa<AccessOp>(op)) {
    Operation *copy = rewriter.clone(*op);
    return (variable ? boundTo(variable, copy) : copy)->getResults();
  }
  if (isa<LLVM::LoadOp>(op))
    return {load(emit, variable, getBase(op), getAccessType(op))};
  store(emit, variable, getBase(op), op->getOperand(0));
  return {};
}

Emitter::Values Resolver::dispatch(Emitter &emit, Operation *op,
                                   ArrayRef<LLVM::GlobalOp> variables) {
  auto first = [&] { return bind(emit, op, variables.front()); };
  if (variables.size() == 1)
    return first();
  return emit.ifElse(
      emit.eq(getTag(emit, getBase(op)), tags[variables.front()]), first,
      [&] { return dispatch(emit, op, variables.drop_front()); });
}

void Resolver::replacePointers() {
  for (auto test : collect<InSpaceOp>(module)) {
    rewriter.setInsertionPoint(test);
    Emitter emit(rewriter, test.getLoc());
    Value tag = emit.shr(getTag(emit, test.getBase()), tagNumberBits);
    auto isIn = [&](Space space) { return emit.eq(tag, getSpaceTag(space)); };
    Value inWorkgroup = isIn(Space::Workgroup),
          inPrivate = isIn(Space::Private);
    rewriter.replaceOp(test,
                       test.getSpace() == Space::Global
                           ? emit.bitNot(emit.bitOr(inWorkgroup, inPrivate))
                           : isIn(test.getSpace()));
  }
  for (auto address : collect<LLVM::AddressOfOp>(module)) {
    rewriter.setInsertionPoint(address);
    Emitter emit(rewriter, address.getLoc());
    uint64_t tag = tags[symbols.lookup(address.getGlobalName())];
    rewriter.replaceOpWithNewOp<LLVM::IntToPtrOp>(
        address, address.getType(), emit.constant(emit.getInt(64), tag << 32));
  }
}

LogicalResult Resolver::run() {
  for (auto alloca : collect<LLVM::AllocaOp>(module))
    if (failed(moveAllocaToModule(alloca)))
      return failure();
  for (auto global : module.getOps<LLVM::GlobalOp>()) {
    uint64_t tag = getSpaceTag(getSpace(global)) << tagNumberBits | tags.size();
    tags[global] = tag;
  }
  findEscaped();
  if (failed(turnClashingFloatsIntoLoops()))
    return failure();
  FailureOr<Accesses> accesses = findAccesses();
  for (const auto &[variable, ops] : *accesses)
    if (failed(chooseElement(cast<LLVM::GlobalOp>(variable), ops)))
      return failure();

  for (Operation *op : collect<Operation *>(module)) {
    Variables variables = getBase(op) ? *findVariables(op) : Variables{nullptr};
    if (!variables.front())
      continue;
    rewriter.setInsertionPoint(op);
    Emitter emit(rewriter, op->getLoc());
    rewriter.replaceOp(op, dispatch(emit, op, variables));
  }
  replacePointers();
  return success();
}

LogicalResult gpuatomic::resolveShaderVariables(gpu::GPUModuleOp module,
                                                const Target &target) {
  return Resolver(module, target).run();
}
