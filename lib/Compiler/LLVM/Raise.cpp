//===- Raise.cpp - Builds the stub of an atomic ---------------------------===//

#include "Compiler/LLVM/Raise.h"

#include "Compiler/LLVM/IR/Origins.h"
#include "Transforms/Combine.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/IR/Constants.h"

using namespace mlir;
using namespace gpuatomic;

using Access = Request::Access;

Type gpuatomic::convertScalar(Builder &builder, llvm::Type *type,
                              unsigned bits) {
  if (type->isHalfTy())
    return builder.getF16Type();
  if (type->isBFloatTy())
    return builder.getBF16Type();
  if (type->isFloatTy())
    return builder.getF32Type();
  if (type->isDoubleTy())
    return builder.getF64Type();
  return builder.getIntegerType(bits);
}

static Cell getCell(const Site &site, Value pointer) {
  Cell cell(pointer, {}, site.scope, site.order);
  cell.isVolatile = site.isVolatile;
  SpaceSet spaces = getSpaces(site.pointer, *site.instruction->getModule());
  if (spaces == Space::Private || !spaces.contains(Space::Private))
    cell.space = spaces.summarize();
  return cell;
}

/// The bits of a cell after a modify, from the bits before it.
static Value combineBits(Emitter &emit, const Site &site, Value current,
                         Value operand) {
  Type whole = current.getType();
  unsigned bits = site.type->getScalarSizeInBits();
  Type element = convertScalar(emit.builder, site.type->getScalarType(), bits);
  Value all = emit.constant(whole, 0);
  for (unsigned low = 0; low < whole.getIntOrFloatBitWidth(); low += bits) {
    auto extract = [&](Value vector) {
      return emit.fromBits(
          emit.resize(emit.shr(vector, low), emit.getInt(bits)), element);
    };
    Value lane = extract(current);
    lane = emit.toBits(buildCombine(emit, site.kind, lane, extract(operand)));
    all = emit.bitOr(all, emit.shl(emit.resize(lane, whole), low));
  }
  return all;
}

static Value buildElementwise(Emitter &emit, const Site &site, Cell cell,
                              Value bits) {
  auto type =
      VectorType::get(cast<llvm::FixedVectorType>(site.type)->getNumElements(),
                      convertScalar(emit.builder, site.type->getScalarType(),
                                    site.type->getScalarSizeInBits()));
  cell.aligned = true;
  Value old = emit.create<ModifyOp>(
      site.kind, emit.create<LLVM::BitcastOp>(type, bits), cell);
  if (site.instruction->use_empty())
    return old;
  return emit.create<LLVM::BitcastOp>(bits.getType(), old);
}

/// Gives the old value, for an access that reads.
static Value buildAccess(Emitter &emit, const Site &site, const Cell &cell,
                         Type type, ValueRange bits, Stubs &stubs) {
  auto get = [&](unsigned i) { return emit.fromBits(bits[i], type); };
  if (site.access == Access::Load)
    return emit.create<LoadOp>(type, cell);
  if (site.access == Access::Store) {
    emit.create<StoreOp>(get(0), cell);
    return nullptr;
  }
  if (site.access == Access::CompareExchange) {
    Value expected = get(0);
    auto exchange = emit.create<CompareExchangeOp>(
        expected, get(1), cell.withOrder(join(site.order, site.failure)));
    exchange.setFailure(site.failure);
    return exchange.getOld();
  }
  if (site.step)
    return emit.create<UpdateOp>(type, cell, [&](Value current) {
      SmallVector<Value> arguments = {current};
      llvm::append_range(arguments, bits);
      return emit.create<func::CallOp>(stubs.import(*site.step), arguments)
          .getResult(0);
    });
  if (site.isElementwise)
    return buildElementwise(emit, site, cell, bits[0]);
  // LLVM's vector is atomic as a whole, and the dialect's element by element.
  if (site.type->isVectorTy() && site.kind != Kind::Assign)
    return emit.create<UpdateOp>(type, cell, [&](Value current) {
      return combineBits(emit, site, current, bits[0]);
    });
  // A subgroup can count its lanes in place of adding a constant up.
  auto *constant = dyn_cast<llvm::ConstantInt>(site.operand);
  auto modify = emit.create<ModifyOp>(
      site.kind,
      constant && type.isInteger()
          ? emit.constant(IntegerAttr::get(type, constant->getValue()))
          : get(0),
      cell);
  if (site.keepsSubnormals && keepsSubnormals(type, stubs.session.target))
    modify.setSubnormals(Subnormals::Preserve);
  return modify;
}

Operation *gpuatomic::getAtomic(func::FuncOp stub) {
  Operation *atomic = nullptr;
  stub.walk([&](Operation *op) {
    if (isa<AccessOp, FenceOp>(op))
      atomic = op;
  });
  return atomic;
}

func::FuncOp gpuatomic::raise(Stubs &stubs, Location loc, const Site &site) {
  OpBuilder builder(loc.getContext());
  Emitter emit(builder, loc);
  if (site.access == Access::Fence) {
    func::FuncOp stub = stubs.create(builder, loc, {}, {});
    emit.create<FenceOp>(site.scope, site.order);
    emit.create<func::ReturnOp>();
    return stub;
  }

  const llvm::Module &module = *site.instruction->getModule();
  unsigned width = module.getDataLayout().getTypeSizeInBits(site.type);
  Type bits = emit.getInt(width);
  SmallVector<Type, 3> inputs = {stubs.getPointerType(site.pointer)};
  inputs.append((site.expected ? 1 : 0) + (site.operand ? 1 : 0), bits);
  for (llvm::Value *capture : site.getCaptures())
    inputs.push_back(emit.getInt(capture->getType()->getIntegerBitWidth()));
  bool returns =
      !site.instruction->use_empty() || site.result == Site::Result::Succeeded;
  func::FuncOp stub = stubs.create(builder, loc, inputs,
                                   returns ? TypeRange(bits) : TypeRange());

  ValueRange values = stub.getArguments().drop_front();
  Value old =
      buildAccess(emit, site, getCell(site, stub.getArgument(0)),
                  convertScalar(builder, site.type, width), values, stubs);
  if (!returns) {
    emit.create<func::ReturnOp>();
    return stub;
  }
  Value result = emit.toBits(old);
  if (site.result == Site::Result::New && site.kind != Kind::Assign)
    result = combineBits(emit, site, result, values[0]);
  emit.create<func::ReturnOp>(result);
  return stub;
}
