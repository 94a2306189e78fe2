//===- NarrowFloats.cpp - 16-bit floats as integers -----------------------===//
//
// First every computation moves to f32, between conversions that MLIR writes.
// What is left only moves the values about, and is retyped to i16.
//
//===----------------------------------------------------------------------===//

#include "Compiler/LLVM/NarrowFloats.h"

#include "Compiler/LLVM/Stubs.h"
#include "Transforms/Emitter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;
using gpuatomic::LLVMInput;

namespace {
/// Maps the narrow types to i16, in other types and in constants too.
class Retyper final : public ValueMapTypeRemapper, public ValueMaterializer {
public:
  explicit Retyper(bool hasF16) : hasF16(hasF16) {}

  bool isNarrow(Type *type) const {
    type = type->getScalarType();
    return type->isBFloatTy() || (type->isHalfTy() && !hasF16);
  }
  Type *remapType(Type *type) override;
  Value *materialize(Value *value) override;
  void run(Module &module);

private:
  bool hasF16;
  DenseMap<Type *, Type *> known;
  ValueToValueMapTy values;
  ValueMapper mapper{values, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges,
                     this, this};
};

/// Moves computations to f32.
class Widener {
public:
  Widener(LLVMInput &input, const Retyper &retyper)
      : module(input.getModule()), retyper(retyper),
        stubs(input.session, module), builder(module.getContext()) {}

  LogicalResult run();

private:
  bool computes(llvm::Instruction &instruction) const;
  Value *widen(llvm::Instruction &instruction);
  Value *convert(Value *value, Type *type);
  Value *keepSubnormal(Value *narrow, Value *wide);
  FunctionCallee getConversion(Type *from, Type *to);

  Module &module;
  const Retyper &retyper;
  gpuatomic::Stubs stubs;
  IRBuilder<> builder;
  MapVector<std::pair<Type *, Type *>, std::string> conversions;
};
} // namespace

//===----------------------------------------------------------------------===//
// Computations
//===----------------------------------------------------------------------===//

static IntegerType *getBitsType(Type *type) {
  return IntegerType::get(type->getContext(), type->getScalarSizeInBits());
}

/// Declares a stub from bits to bits, which `run` then links in.
FunctionCallee Widener::getConversion(Type *from, Type *to) {
  auto [known, isNew] = conversions.try_emplace({from, to});
  if (isNew) {
    mlir::OpBuilder ops(&stubs.session.context);
    gpuatomic::Emitter emit(ops, ops.getUnknownLoc());
    auto getFloat = [&](Type *type) -> mlir::Type {
      if (type->is16bitFPTy())
        return type->isHalfTy() ? ops.getF16Type() : ops.getBF16Type();
      return type->isFloatTy() ? ops.getF32Type() : ops.getF64Type();
    };
    unsigned fromBits = from->getScalarSizeInBits();
    unsigned toBits = to->getScalarSizeInBits();
    mlir::func::FuncOp stub =
        stubs.create(ops, emit.loc, emit.getInt(fromBits), emit.getInt(toBits));
    known->second = stub.getName().str();
    mlir::Value value = emit.fromBits(stub.getArgument(0), getFloat(from));
    value = fromBits < toBits
                ? emit.fold<mlir::arith::ExtFOp>(getFloat(to), value)
                : emit.fold<mlir::arith::TruncFOp>(getFloat(to), value);
    emit.create<mlir::func::ReturnOp>(emit.toBits(value));
  }
  return module.getOrInsertFunction(known->second, getBitsType(to),
                                    getBitsType(from));
}

Value *Widener::convert(Value *value, Type *type) {
  if (value->getType() == type)
    return value;
  if (auto *vector = dyn_cast<FixedVectorType>(type)) {
    Value *result = PoisonValue::get(type);
    for (uint64_t i = 0; i < vector->getNumElements(); ++i)
      result = builder.CreateInsertElement(
          result,
          convert(builder.CreateExtractElement(value, i),
                  type->getScalarType()),
          i);
    return result;
  }
  Type *from = value->getType();
  Value *bits = builder.CreateBitCast(value, getBitsType(from));
  return builder.CreateBitCast(
      builder.CreateCall(getConversion(from, type), bits), type);
}

bool Widener::computes(llvm::Instruction &instruction) const {
  auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  bool looksAtValues =
      isa<BinaryOperator, UnaryOperator, FCmpInst>(instruction) ||
      (isa<CastInst>(instruction) && !isa<BitCastInst>(instruction)) ||
      (intrinsic && isTriviallyVectorizable(intrinsic->getIntrinsicID()));
  return looksAtValues && (retyper.isNarrow(instruction.getType()) ||
                           any_of(instruction.operands(), [&](Value *operand) {
                             return retyper.isNarrow(operand->getType());
                           }));
}

/// A subnormal f16 is a normal f32. This gives a subnormal of its sign instead.
Value *Widener::keepSubnormal(Value *narrow, Value *wide) {
  if (!narrow->getType()->getScalarType()->isHalfTy())
    return wide;
  Type *words = wide->getType()->getWithNewType(builder.getInt32Ty());
  Value *bits = builder.CreateSExt(
      builder.CreateBitCast(narrow, words->getWithNewBitWidth(16)), words);
  Value *hasNoExponent = builder.CreateIsNull(builder.CreateAnd(bits, 0x7c00));
  Value *small = builder.CreateAnd(bits, 0x800003ff);
  return builder.CreateSelect(
      hasNoExponent, builder.CreateBitCast(small, wide->getType()), wide);
}

Value *Widener::widen(llvm::Instruction &instruction) {
  auto getWide = [&](Type *type) {
    return retyper.isNarrow(type) ? type->getWithNewType(builder.getFloatTy())
                                  : type;
  };
  builder.SetInsertPoint(&instruction);
  Type *type = instruction.getType();
  if (isa<FPExtInst, FPTruncInst>(instruction))
    return convert(instruction.getOperand(0), type);

  auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  SmallVector<Value *> operands;
  for (Value *operand : intrinsic ? intrinsic->args() : instruction.operands())
    operands.push_back(convert(operand, getWide(operand->getType())));
  if (intrinsic && intrinsic->getIntrinsicID() == Intrinsic::is_fpclass)
    operands[0] = keepSubnormal(intrinsic->getArgOperand(0), operands[0]);
  if (intrinsic)
    return convert(builder.CreateIntrinsic(
                       getWide(type), intrinsic->getIntrinsicID(), operands),
                   type);
  llvm::Instruction *copy = builder.Insert(instruction.clone());
  for (auto [i, operand] : enumerate(operands))
    copy->setOperand(i, operand);
  copy->mutateType(getWide(type));
  return convert(copy, type);
}

LogicalResult Widener::run() {
  SmallVector<llvm::Instruction *> found;
  for (Function &function : module)
    for (llvm::Instruction &instruction : instructions(function))
      if (computes(instruction))
        found.push_back(&instruction);
  for (llvm::Instruction *instruction : found) {
    instruction->replaceAllUsesWith(widen(*instruction));
    instruction->eraseFromParent();
  }
  if (conversions.empty())
    return success();
  if (failed(stubs.link()))
    return failure();
  for (const auto &[types, name] : conversions)
    module.getFunction(name)->setLinkage(GlobalValue::InternalLinkage);
  return success();
}

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

Type *Retyper::remapType(Type *type) {
  if (isNarrow(type))
    return type->getWithNewType(Type::getInt16Ty(type->getContext()));
  if (Type *done = known.lookup(type))
    return done;
  auto parts = map_to_vector(type->subtypes(),
                             [&](Type *part) { return remapType(part); });
  Type *result = type;
  if (equal(parts, type->subtypes()))
    result = type;
  else if (isa<ArrayType>(type))
    result = ArrayType::get(parts.front(), type->getArrayNumElements());
  else if (auto *record = dyn_cast<StructType>(type))
    result = StructType::get(type->getContext(), parts, record->isPacked());
  else if (auto *function = dyn_cast<FunctionType>(type))
    result = FunctionType::get(parts.front(), ArrayRef(parts).drop_front(),
                               function->isVarArg());
  return known[type] = result;
}

/// Rebuilds the constants that hold their numbers other than as operands.
Value *Retyper::materialize(Value *value) {
  Type *type = remapType(value->getType());
  if (type == value->getType())
    return nullptr;
  if (auto *number = dyn_cast<ConstantFP>(value))
    return ConstantInt::get(type, number->getValue().bitcastToAPInt());
  auto *data = dyn_cast<ConstantDataSequential>(value);
  if (!data)
    return nullptr;
  auto *getRaw = isa<ArrayType>(type) ? ConstantDataArray::getRaw
                                      : ConstantDataVector::getRaw;
  return getRaw(data->getRawDataValues(), data->getNumElements(),
                type->getContainedType(0));
}

/// Gives a native atomic on a bf16 its type back, between casts.
static void restoreType(AtomicRMWInst &atomic) {
  IRBuilder<> builder(&atomic);
  Type *bits = atomic.getType(), *type = builder.getBFloatTy();
  atomic.setOperand(1, builder.CreateBitCast(atomic.getValOperand(), type));
  auto *copy = builder.Insert(atomic.clone());
  copy->mutateType(type);
  atomic.replaceAllUsesWith(builder.CreateBitCast(copy, bits));
  atomic.eraseFromParent();
}

void Retyper::run(Module &module) {
  for (GlobalVariable &global : module.globals())
    if (global.hasInitializer() &&
        remapType(global.getValueType()) != global.getValueType())
      global.replaceInitializer(mapper.mapConstant(*global.getInitializer()));

  // A function's type is fixed, so its body moves to a new one. An external
  // function keeps its type, and the back end refuses it.
  for (Function &function : make_early_inc_range(module)) {
    auto *type = cast<FunctionType>(remapType(function.getFunctionType()));
    if (type == function.getFunctionType())
      continue;
    if (function.isDeclaration()) {
      if (function.use_empty())
        function.eraseFromParent();
      continue;
    }
    Function *retyped =
        Function::Create(type, function.getLinkage(), "", module);
    retyped->copyAttributesFrom(&function);
    retyped->copyMetadata(&function, 0);
    retyped->takeName(&function);
    retyped->splice(retyped->begin(), &function);
    for (auto [from, to] : zip(function.args(), retyped->args())) {
      from.mutateType(to.getType());
      from.replaceAllUsesWith(&to);
      retyped->removeParamAttr(to.getArgNo(), Attribute::NoFPClass);
    }
    function.replaceAllUsesWith(retyped);
    function.eraseFromParent();
  }

  for (Function &function : module) {
    AttributeList attributes = function.getAttributes();
    for (unsigned index : attributes.indexes())
      for (auto kind : {Attribute::ByVal, Attribute::StructRet})
        if (Attribute old = attributes.getAttributeAtIndex(index, kind);
            old.isValid())
          function.setAttributes(
              function.getAttributes().replaceAttributeTypeAtIndex(
                  module.getContext(), index, kind,
                  remapType(old.getValueAsType())));
    for (llvm::Instruction &instruction : instructions(function)) {
      if (isNarrow(instruction.getType()) && isa<FPMathOperator>(instruction))
        instruction.copyFastMathFlags(FastMathFlags());
      mapper.remapInstruction(instruction);
    }
    for (llvm::Instruction &it : make_early_inc_range(instructions(function)))
      if (auto *atomic = dyn_cast<AtomicRMWInst>(&it);
          atomic && atomic->isFloatingPointOperation() &&
          atomic->getType()->isIntegerTy())
        restoreType(*atomic);
    // The back end refuses a cast from a type to itself.
    for (llvm::Instruction &cast :
         make_early_inc_range(instructions(function))) {
      if (isa<BitCastInst>(cast) &&
          cast.getType() == cast.getOperand(0)->getType()) {
        cast.replaceAllUsesWith(cast.getOperand(0));
        cast.eraseFromParent();
      }
    }
  }
}

/// Refuses a built-in on a narrow type, which cannot be given an integer.
static LogicalResult checkCalls(LLVMInput &input, Retyper &retyper) {
  for (Function &function : input.getModule()) {
    if (!function.isDeclaration() || function.use_empty() ||
        retyper.remapType(function.getFunctionType()) ==
            function.getFunctionType())
      continue;
    return input.session.emitError()
           << "'" << gpuatomic::getDisplayName(function.getName())
           << "' needs 16-bit float arithmetic, which "
           << input.session.target.name << " lacks; call it on a float";
  }
  return success();
}

LogicalResult gpuatomic::emulateNarrowFloats(LLVMInput &input) {
  Retyper retyper(input.session.target.hasF16);
  if (failed(Widener(input, retyper).run()) ||
      failed(checkCalls(input, retyper)))
    return failure();
  retyper.run(input.getModule());
  return success();
}
