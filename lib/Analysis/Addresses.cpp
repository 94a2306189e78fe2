//===- Addresses.cpp - The forms of addresses in MLIR ---------------------===//

#include "Analysis/Addresses.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace gpuatomic;

static bool isWideInteger(Type type) {
  return type.isIndex() || type.isInteger(32) || type.isInteger(64);
}

std::optional<Addresses::Sum> Addresses::expand(Value value) {
  Operation *op = value.getDefiningOp();
  if (auto gep = dyn_cast_if_present<LLVM::GEPOp>(op)) {
    Type element = gep.getElemType();
    if (gep.getIndices().size() != 1 || !element.isIntOrFloat())
      return std::nullopt;
    uint64_t bytes = element.getIntOrFloatBitWidth() / 8;
    if (gep.getDynamicIndices().empty())
      return Sum{{{gep.getBase(), 1}}, bytes * gep.getRawConstantIndices()[0]};
    return Sum{{{gep.getBase(), 1}, {gep.getDynamicIndices()[0], bytes}}};
  }
  if (!op || !isWideInteger(value.getType()))
    return std::nullopt;
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return Sum{{}, uint64_t(*constant)};
  // The two extensions of a bit are too near to pass for one.
  if (isa<arith::IndexCastOp, arith::IndexCastUIOp, arith::ExtSIOp,
          arith::ExtUIOp, arith::TruncIOp>(op) &&
      !op->getOperand(0).getType().isInteger(1))
    return Sum{{{op->getOperand(0), 1}}, 0, /*isCast=*/true};
  if (!isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::ShLIOp>(op))
    return std::nullopt;

  Value a = op->getOperand(0), b = op->getOperand(1);
  if (isa<arith::AddIOp, arith::SubIOp>(op))
    return Sum{{{a, 1}, {b, isa<arith::AddIOp>(op) ? 1 : -1}}};
  if (isa<arith::MulIOp>(op) && !getConstantIntValue(b) &&
      (getConstantIntValue(a) || !alongThreads.get(b).isShared()))
    std::swap(a, b);
  if (std::optional<int64_t> by = getConstantIntValue(b))
    return Sum{{{a, isa<arith::MulIOp>(op) ? *by : 1ULL << (*by & 63)}}};
  if (!isa<arith::MulIOp>(op) || !alongThreads.get(b).isShared())
    return std::nullopt;
  return Sum{{{a, getStride(b)}, {b, 0}}};
}

AddressInput Addresses::describe(Value value) {
  if (acrossThreads.holdsFor(value))
    return {};
  Type type = value.getType();
  return {type.isInteger() ? type.getIntOrFloatBitWidth() : 64,
          alongThreads.get(value).isShared()};
}

std::optional<AddressForm> Addresses::getForm(ModifyOp op) {
  Value base = op.getBase();
  auto memref = dyn_cast<MemRefType>(base.getType());
  if (memref ? !acrossThreads.holdsFor(base)
             : !isa<LLVM::LLVMPointerType>(base.getType()))
    return std::nullopt;
  Sum address = {{{base, 1}}};
  for (auto [i, index] : llvm::enumerate(op.getIndices())) {
    bool isDense =
        int64_t(i) + 1 == memref.getRank() && memref.isLastDimUnitStride();
    address.terms.push_back({index, isDense ? getStorageBits(op.getType()) / 8
                                            : getStride(base, i)});
  }
  return find(std::move(address));
}
