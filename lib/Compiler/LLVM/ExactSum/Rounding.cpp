//===- Rounding.cpp - The stubs of an exact sum ---------------------------===//

#include "Compiler/LLVM/ExactSum/Rounding.h"

#include "gpuatomic/Analysis/Spaces.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace gpuatomic;

SmallVector<llvm::Function *> gpuatomic::buildSplitters(Stubs &stubs,
                                                        const Limbs &limbs) {
  OpBuilder builder(&stubs.session.context);
  Emitter emit(builder, builder.getUnknownLoc());
  Type i64 = emit.getInt(64);
  SmallVector<llvm::Function *> parts;
  for (unsigned part = 0; part <= limbs.getDigitsPerAddend(); ++part) {
    func::FuncOp stub = stubs.create(
        builder, emit.loc, {emit.getInt(limbs.getFormat().bits), i64}, i64);
    Limbs::Digits digits = limbs.split(emit, stub.getArgument(0));
    limbs.centerZero(emit, digits, stub.getArgument(0));
    limbs.mergeLastDigit(emit, digits, stub.getArgument(1));
    emit.create<func::ReturnOp>(part == 0 ? emit.resize(digits.limb, i64)
                                          : digits.values[part - 1]);
    parts.push_back(stubs.declare(stub));
  }
  return parts;
}

static Value getElement(Emitter &emit, Value base, Type type, Value index) {
  return emit.create<LLVM::GEPOp>(base.getType(), type, base, index);
}

/// Gives the bits of a cell that holds `first` and gets `specials` added.
static Value addSpecials(Emitter &emit, const FloatFormat &format, Value first,
                         Value specials) {
  Value infinity = emit.constant(first.getType(), format.getInfinity());
  Value negative = emit.bitOr(infinity, format.getSignBit());
  Value added =
      emit.select(emit.eq(specials, PlusInfinity), infinity, negative);
  Value clashes = emit.bitAnd(emit.ne(first, added),
                              emit.bitNot(format.isFinite(emit, first)));
  Value isNaN = emit.bitOr(emit.eq(specials, NaN), clashes);
  return emit.select(emit.eq(specials, int64_t(0)), first,
                     emit.select(isNaN, format.getQuietNaN(), added));
}

static void roundWindow(Emitter &emit, const Limbs &limbs, Value buffer,
                        Value flags, Value scratch, Value notes, Value window,
                        Value firstCell) {
  Type i32 = emit.getInt(32), i64 = emit.getInt(64);
  Type bits = emit.getInt(limbs.getFormat().bits);
  Value step = emit.create<gpu::GridDimOp>(gpu::Dimension::x);
  step = emit.mul(step, emit.create<gpu::BlockDimOp>(gpu::Dimension::x));
  Value start = emit.create<gpu::GlobalIdOp>(gpu::Dimension::x);
  start = emit.resize(start, i64);
  Value isFlagged =
      emit.lt(Limbs::maxUnflaggedLimbs / limbs.getCount(), window);
  Limbs::Range range = limbs.findRange(emit, isFlagged, [&](Value limb) {
    return emit.create<LLVM::LoadOp>(
        i32, getElement(emit, flags, i32, emit.resize(limb, i64)));
  });
  emit.forEach(start, window, emit.resize(step, i64), [&](Value local) {
    auto locate = [&](Value limb) {
      Value plane = emit.mul(emit.resize(limb, i64), window);
      return getElement(emit, scratch, i64, emit.add(plane, local));
    };
    auto loadLimb = [&](Value limb) -> Value {
      return emit.create<LLVM::LoadOp>(i64, locate(limb));
    };
    Value note = getElement(emit, notes, i32, local);
    Value specials = emit.create<LLVM::LoadOp>(i32, note);
    Value isReached = Limbs::isReached(emit, range, loadLimb);
    emit.ifThen(emit.bitOr(isReached, emit.ne(specials, int64_t(0))), [&] {
      Value cell = getElement(emit, buffer, bits, emit.add(local, firstCell));
      Value first =
          addSpecials(emit, limbs.getFormat(),
                      emit.create<LLVM::LoadOp>(bits, cell), specials);
      emit.create<LLVM::StoreOp>(limbs.addTo(emit, range, loadLimb, first),
                                 cell);
      emit.create<LLVM::StoreOp>(emit.constant(i32, 0), note);
      emit.forEach(range.begin, range.end, 1, [&](Value limb) {
        emit.create<LLVM::StoreOp>(emit.constant(i64, 0), locate(limb));
      });
    });
  });
}

llvm::Function *gpuatomic::buildRounding(Stubs &stubs, const Limbs &limbs,
                                         llvm::Function &kernel,
                                         const Twine &name) {
  OpBuilder builder(&stubs.session.context);
  Emitter emit(builder, builder.getUnknownLoc());
  Type i32 = emit.getInt(32), i64 = emit.getInt(64);
  Type pointer = LLVM::LLVMPointerType::get(builder.getContext(),
                                            getAddressSpace(Space::Global));
  func::FuncOp stub = stubs.create(
      builder, emit.loc,
      {pointer, pointer, pointer, pointer, pointer, pointer, i64, i64}, {});
  ValueRange values = stub.getArguments();
  Value fault = values[1], addends = emit.create<LLVM::LoadOp>(i64, values[2]);
  emit.ifThen(
      emit.lt(Limbs::maxAddends, addends),
      [&] {
        emit.create<LLVM::StoreOp>(emit.constant(i32, TooManyAddends), fault);
      },
      [&] {
        Value found = emit.create<LLVM::LoadOp>(i32, fault);
        emit.ifThen(emit.eq(found, int64_t(0)), [&] {
          roundWindow(emit, limbs, values[0], values[3], values[4], values[5],
                      values[6], values[7]);
        });
      });
  emit.create<func::ReturnOp>();

  llvm::Function *body = stubs.declare(stub);
  llvm::Function *entry = llvm::Function::Create(
      body->getFunctionType(), llvm::GlobalValue::ExternalLinkage, name,
      kernel.getParent());
  entry->setCallingConv(kernel.getCallingConv());
  llvm::IRBuilder<> ir(
      llvm::BasicBlock::Create(entry->getContext(), "", entry));
  ir.CreateCall(body, SmallVector<llvm::Value *>(
                          llvm::make_pointer_range(entry->args())));
  ir.CreateRetVoid();
  return entry;
}
