//===- Storage.cpp - Where each memref comes from -------------------------===//

#include "Conversion/MemRefToPointers/Storage.h"

#include "Conversion/MemRefToPointers/Descriptor.h"
#include "Conversion/MemRefToPointers/KernelABI.h"
#include "Transforms/Ordinary/DynamicMemory.h"
#include "Transforms/PassDetail.h"
#include "gpuatomic/Analysis/Spaces.h"

using namespace mlir;
using namespace gpuatomic;

/// At least what the optimiser's vector accesses need.
static uint64_t getAlignment(Attribute asked) {
  constexpr uint64_t least = 16;
  auto bytes = dyn_cast_or_null<IntegerAttr>(asked);
  return bytes ? llvm::bit_ceil(std::max<uint64_t>(bytes.getInt(), least))
               : least;
}

static void replaceByCast(Emitter &emit, Value old, ValueRange parts) {
  old.replaceAllUsesWith(
      emit.create<UnrealizedConversionCastOp>(old.getType(), parts)
          .getResult(0));
}

static void replaceMemRef(Emitter &emit, Value old, Value first,
                          ValueRange dynamic = {}) {
  auto type = cast<MemRefType>(old.getType());
  replaceByCast(emit, old, Descriptor::at(emit, type, first, dynamic).pack());
}

/// The words that hold an array, or an error if its size is not known.
static FailureOr<int64_t> countWords(MemRefType type, Location loc) {
  if (!type.hasStaticShape() || !type.getLayout().isIdentity() ||
      !getDeclaredSpace(type))
    return emitError(loc) << "a kernel can declare only dense arrays of static "
                             "size in global, workgroup or private memory, not "
                          << type;
  if (isa<BaseMemRefType>(type.getElementType()))
    return emitError(loc, "a kernel cannot keep memrefs in memory; keep "
                          "pointers, or indices into one memref");
  int64_t bits = type.getNumElements() * getStorageBits(type.getElementType());
  return std::max<int64_t>(llvm::divideCeil(bits, 64), 1);
}

/// The bytes of `values`, padded with zeros to whole words.
static DenseElementsAttr getWords(DenseElementsAttr values, int64_t count) {
  unsigned bits = getStorageBits(values.getElementType());
  APInt all(count * 64, 0);
  unsigned position = 0;
  auto append = [&](const APInt &part, unsigned width) {
    all.insertBits(part, position);
    position += width;
  };
  if (auto floats = values.tryGetValues<APFloat>(); succeeded(floats))
    for (const APFloat &value : *floats)
      append(value.bitcastToAPInt(), bits);
  else if (auto integers = values.tryGetValues<APInt>(); succeeded(integers))
    for (const APInt &value : *integers)
      append(value, bits);
  else
    return nullptr;
  Type word = IntegerType::get(values.getContext(), 64);
  return DenseElementsAttr::get(RankedTensorType::get(count, word),
                                ArrayRef<uint64_t>(all.getRawData(), count));
}

namespace {
class StorageLowering {
public:
  explicit StorageLowering(gpu::GPUModuleOp module)
      : module(module), symbols(module), builder(module) {}

  LogicalResult run();

private:
  LLVM::GlobalOp createGlobal(Location loc, StringRef name, Space space,
                              int64_t words, uint64_t alignment,
                              Attribute value = {}, bool isConstant = false);
  LogicalResult lowerGlobal(memref::GlobalOp global);
  LogicalResult lowerArray(Value array, Space space, uint64_t alignment);
  LogicalResult lowerArguments(gpu::GPUFuncOp kernel);
  void lowerDynamicMemory(gpu::GPUFuncOp kernel);

  gpu::GPUModuleOp module;
  SymbolTable symbols;
  OpBuilder builder;
};
} // namespace

LLVM::GlobalOp StorageLowering::createGlobal(Location loc, StringRef name,
                                             Space space, int64_t words,
                                             uint64_t alignment,
                                             Attribute value, bool isConstant) {
  OpBuilder detached(module);
  detached.clearInsertionPoint();
  auto global = LLVM::GlobalOp::create(
      detached, loc, LLVM::LLVMArrayType::get(builder.getI64Type(), words),
      isConstant, LLVM::Linkage::Internal, name, value, alignment,
      getAddressSpace(space));
  symbols.insert(global, module.getBody()->begin());
  return global;
}

LogicalResult StorageLowering::lowerGlobal(memref::GlobalOp global) {
  MemRefType type = global.getType();
  Location loc = global.getLoc();
  FailureOr<int64_t> words = countWords(type, loc);
  if (failed(words))
    return failure();
  Space space = getDeclaredSpace(type) == Space::Workgroup ? Space::Workgroup
                                                           : Space::Global;
  auto initial =
      dyn_cast_or_null<DenseElementsAttr>(global.getInitialValueAttr());
  DenseElementsAttr value = initial ? getWords(initial, *words) : nullptr;
  if (getDeclaredSpace(type) == Space::Private ||
      (space == Space::Workgroup ? !!initial
                                 : !value && !global.isUninitialized()))
    return emitError(loc, "a global must be in workgroup memory with no value, "
                          "or in global memory and either uninitialized or "
                          "dense integers or floats");
  std::string name = global.getSymName().str();
  bool isConstant = global.getConstant();
  uint64_t alignment = getAlignment(global.getAlignmentAttr());
  symbols.erase(global);
  createGlobal(loc, name, space, *words, alignment, value, isConstant);
  return success();
}

LogicalResult StorageLowering::lowerArray(Value array, Space space,
                                          uint64_t alignment) {
  Location loc = array.getLoc();
  FailureOr<int64_t> words = countWords(cast<MemRefType>(array.getType()), loc);
  if (failed(words))
    return failure();
  if (space == Space::Global)
    return emitError(loc, "a kernel cannot allocate global memory; pass the "
                          "buffer as an argument");

  auto function =
      array.getParentRegion()->getParentOfType<FunctionOpInterface>();
  builder.setInsertionPointToStart(&function.front());
  Emitter emit(builder, loc);
  Value first;
  if (space == Space::Workgroup) {
    first = emit.create<LLVM::AddressOfOp>(
        createGlobal(loc, "workgroup_array", space, *words, alignment));
  } else {
    auto type =
        LLVM::LLVMPointerType::get(loc.getContext(), getAddressSpace(space));
    first = emit.create<LLVM::AllocaOp>(type, emit.getInt(64),
                                        emit.constant(emit.getInt(32), *words),
                                        alignment);
  }
  replaceMemRef(emit, array, first);
  return success();
}

/// Level Zero takes no f64 argument, and few targets take 16-bit floats.
static Type getPassedType(Type type, const EntryArgument &argument) {
  if (argument.isPointer)
    return LLVM::LLVMPointerType::get(type.getContext(),
                                      getAddressSpace(Space::Global));
  return type.isF32() ? type
                      : IntegerType::get(type.getContext(), 8 * argument.bytes);
}

LogicalResult StorageLowering::lowerArguments(gpu::GPUFuncOp kernel) {
  Block &entry = kernel.front();
  unsigned oldCount = entry.getNumArguments();
  builder.setInsertionPointToStart(&entry);
  for (unsigned i = 0, e = kernel.getNumArguments(); i < e; ++i) {
    BlockArgument old = entry.getArgument(i);
    FailureOr<Parameter> parameter = describeParameter(old);
    if (failed(parameter))
      return failure();
    Type type = old.getType();
    SmallVector<Value> flat;
    for (const EntryArgument &argument : getEntryArguments(*parameter, i))
      flat.push_back(
          entry.addArgument(getPassedType(type, argument), old.getLoc()));

    Emitter emit(builder, old.getLoc());
    if (old.use_empty())
      continue;
    if (isa<MemRefType>(type))
      replaceMemRef(emit, old, flat[0], ValueRange(flat).drop_front());
    else if (isPointerType(type))
      replaceByCast(emit, old,
                    castPointer(emit, flat[0], getPointerType(type)));
    else
      old.replaceAllUsesWith(emit.fromBits(flat[0], type));
  }
  entry.eraseArguments(0, oldCount);
  kernel.setFunctionType(builder.getFunctionType(entry.getArgumentTypes(), {}));
  kernel.removeArgAttrsAttr();
  kernel.removeWorkgroupAttribAttrsAttr();
  kernel.removePrivateAttribAttrsAttr();
  kernel->setAttr(gpu::GPUFuncOp::getNumWorkgroupAttributionsAttrName(),
                  builder.getI64IntegerAttr(0));
  return success();
}

void StorageLowering::lowerDynamicMemory(gpu::GPUFuncOp kernel) {
  auto type = LLVM::LLVMPointerType::get(kernel.getContext(),
                                         getAddressSpace(Space::Workgroup));
  Value first;
  if (kernel->removeAttr(sharedArgumentAttrName)) {
    first = kernel.front().addArgument(type, kernel.getLoc());
    kernel.setFunctionType(
        builder.getFunctionType(kernel.front().getArgumentTypes(), {}));
  }
  kernel->removeAttr(sharedLimitAttrName);
  for (auto op : collect<gpu::DynamicSharedMemoryOp>(kernel)) {
    builder.setInsertionPointToStart(&kernel.front());
    Emitter emit(builder, op.getLoc());
    if (!first) {
      LLVM::GlobalOp array =
          createGlobal(op.getLoc(), "dynamic_shared_memory", Space::Workgroup,
                       /*words=*/0, getAlignment(nullptr));
      array.setLinkage(LLVM::Linkage::External);
      first = emit.create<LLVM::AddressOfOp>(array);
    }
    // As upstream has it, the memref does not know its size.
    builder.setInsertionPoint(op);
    replaceMemRef(emit, op, first, emit.index(0));
    op.erase();
  }
}

static Attribute getAskedAlignment(gpu::GPUFuncOp kernel, BlockArgument array) {
  StringRef name = LLVM::LLVMDialect::getAlignAttrName();
  unsigned position = array.getArgNumber();
  unsigned firstPrivate = kernel.getFirstPrivateAttributionIndex();
  return position < firstPrivate
             ? kernel.getWorkgroupAttributionAttr(
                   position - kernel.getNumArguments(), name)
             : kernel.getPrivateAttributionAttr(position - firstPrivate, name);
}

LogicalResult StorageLowering::run() {
  for (auto global : collect<memref::GlobalOp>(module))
    if (failed(lowerGlobal(global)))
      return failure();

  for (Operation *op : collect<Operation *>(module)) {
    if (auto use = dyn_cast<memref::GetGlobalOp>(op)) {
      builder.setInsertionPoint(op);
      Emitter emit(builder, op->getLoc());
      auto global = symbols.lookup<LLVM::GlobalOp>(use.getName());
      replaceMemRef(emit, use, emit.create<LLVM::AddressOfOp>(global));
      op->erase();
    } else if (isa<memref::AllocOp, memref::AllocaOp>(op)) {
      Space space = getSpaces(op->getResult(0)).summarize();
      if (failed(lowerArray(op->getResult(0),
                            space == Space::Generic ? Space::Global : space,
                            getAlignment(op->getAttr("alignment")))))
        return failure();
      op->erase();
    }
  }

  for (auto kernel : module.getOps<gpu::GPUFuncOp>()) {
    if (!kernel.isKernel())
      return emitError(kernel.getLoc(), "nothing can call a gpu.func; mark it "
                                        "`kernel`, or make it a func.func");
    for (BlockArgument array :
         kernel.front().getArguments().drop_front(kernel.getNumArguments()))
      if (failed(lowerArray(array, getSpaces(array).summarize(),
                            getAlignment(getAskedAlignment(kernel, array)))))
        return failure();
    if (failed(lowerArguments(kernel)))
      return failure();
    lowerDynamicMemory(kernel);
  }
  return success();
}

LogicalResult gpuatomic::lowerStorage(gpu::GPUModuleOp module) {
  return StorageLowering(module).run();
}
