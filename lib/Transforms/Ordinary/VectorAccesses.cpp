//===- VectorAccesses.cpp - Vector loads and stores, by element -----------===//

#include "Transforms/Ordinary/Elements.h"

#include "Transforms/Ordinary/Ordinary.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

#include <map>

using namespace mlir;
using namespace gpuatomic;

using Values = Emitter::Values;

namespace {
/// Where one element of a vector is in memory, and whether it is accessed.
struct Place {
  Values indices;
  Value isAccessed;
};

/// Gives the place of each position. It is asked in row-major order.
using Layout = std::function<Place(const Position &)>;
} // namespace

/// A vector lies along the last dimensions of its memref.
static Layout getContiguous(Emitter &emit, ValueRange first, Value mask = {}) {
  Elements isSet(emit, mask ? mask : emit.boolean(true));
  return [=, &emit](const Position &at) mutable {
    Place place = {first, mask ? isSet[at] : isSet.values.front()};
    for (auto [index, offset] :
         llvm::zip(llvm::reverse(place.indices), llvm::reverse(at)))
      index = emit.add(index, offset);
    return place;
  };
}

/// The elements that the mask lets through are adjacent.
static Layout getCompressed(Emitter &emit, ValueRange first, Value mask) {
  return [&emit, isSet = Elements(emit, mask),
          next = Values(first)](const Position &at) mutable {
    Place place = {next, isSet[at]};
    next.back() =
        emit.add(next.back(), emit.resize(isSet[at], emit.getIndex()));
    return place;
  };
}

template <typename OpT>
static Layout getScattered(Emitter &emit, OpT op) {
  return [&emit, op, offsets = Elements(emit, op.getIndices()),
          isSet = Elements(emit, op.getMask())](const Position &at) mutable {
    Place place = {op.getOffsets(), isSet[at]};
    if (!place.indices.empty())
      place.indices.back() = emit.add(
          place.indices.back(),
          emit.resize(offsets[at], emit.getIndex(), /*isSigned=*/true));
    return place;
  };
}

static Layout getTransferred(Emitter &emit, VectorTransferOpInterface op) {
  Elements isSet(emit, op.getMask() ? op.getMask() : emit.boolean(true));
  return [&emit, op, isSet](const Position &at) mutable {
    Place place = {op.getIndices(), emit.boolean(true)};
    // A mask has the dimensions of the memref that the vector runs along.
    std::map<unsigned, int64_t> inMemory;
    for (auto [result, expr] :
         llvm::enumerate(op.getPermutationMap().getResults())) {
      auto dimension = dyn_cast<AffineDimExpr>(expr);
      if (!dimension)
        continue;
      unsigned along = dimension.getPosition();
      inMemory[along] = at[result];
      Value &index = place.indices[along];
      index = emit.add(index, at[result]);
      if (!op.isDimInBounds(result))
        place.isAccessed = emit.bitAnd(
            place.isAccessed,
            emit.lt(index, emit.fold<memref::DimOp>(op.getBase(), along)));
    }
    Position inMask(llvm::make_second_range(inMemory));
    inMask.resize(isSet.shape.size());
    place.isAccessed = emit.bitAnd(place.isAccessed, isSet[inMask]);
    return place;
  };
}

/// `otherwise` is a vector or a scalar, or null if every element is read.
static Values load(Emitter &emit, Type type, Value base, const Layout &layout,
                   Value otherwise = {}) {
  std::optional<Elements> fillers;
  if (otherwise)
    fillers.emplace(emit, otherwise);
  return {generate(emit, type, [&](const Position &at) {
    Place place = layout(at);
    auto read = [&]() -> Values {
      return {emit.create<memref::LoadOp>(base, place.indices)};
    };
    if (matchPattern(place.isAccessed, m_One()))
      return read()[0];
    return emit.ifElse(place.isAccessed, read, [&] {
      return Values{(*fillers)[ArrayRef(at).take_back(fillers->shape.size())]};
    })[0];
  })};
}

static Values store(Emitter &emit, Value vector, Value base,
                    const Layout &layout) {
  Elements elements(emit, vector);
  for (const Position &at : getPositions(elements.shape)) {
    Place place = layout(at);
    auto write = [&] {
      emit.create<memref::StoreOp>(elements[at], base, place.indices);
    };
    if (matchPattern(place.isAccessed, m_One()))
      write();
    else
      emit.ifThen(place.isAccessed, write);
  }
  return {};
}

/// Tells whether the access can stay one instruction.
static bool staysWhole(VectorType type, Value base, const Target &target) {
  auto memref = cast<MemRefType>(base.getType());
  Type element = memref.getElementType();
  return isa<VectorType>(element) ||
         (isNativeVector(type, target) && memref.getRank() > 0 &&
          memref.isLastDimUnitStride() && !element.isInteger(1));
}

static Replacement scalarizeTransfer(Emitter &emit,
                                     VectorTransferOpInterface op,
                                     const Target &target) {
  Value base = op.getBase();
  VectorType type = op.getVectorType();
  auto read = dyn_cast<vector::TransferReadOp>(*op);
  if (op.getShapedType().getElementType() != type.getElementType())
    return std::nullopt;
  if (!op.getMask() && !op.hasOutOfBoundsDim() &&
      op.getPermutationMap().isMinorIdentity() &&
      staysWhole(type, base, target)) {
    if (read)
      return Values{emit.create<vector::LoadOp>(type, base, op.getIndices())};
    emit.create<vector::StoreOp>(op.getVector(), base, op.getIndices());
    return Values();
  }
  Layout layout = getTransferred(emit, op);
  return read ? load(emit, type, base, layout, read.getPadding())
              : store(emit, op.getVector(), base, layout);
}

Replacement gpuatomic::scalarizeAccess(Emitter &emit, Operation *op,
                                       const Target &target) {
  auto loadBy = [&](auto it, const Layout &layout) {
    return load(emit, it.getType(), it.getBase(), layout, it.getPassThru());
  };
  auto storeBy = [&](auto it, const Layout &layout) {
    return store(emit, it.getValueToStore(), it.getBase(), layout);
  };
  return TypeSwitch<Operation *, Replacement>(op)
      .Case([&](vector::LoadOp it) -> Replacement {
        if (staysWhole(it.getVectorType(), it.getBase(), target))
          return std::nullopt;
        return load(emit, it.getType(), it.getBase(),
                    getContiguous(emit, it.getIndices()));
      })
      .Case([&](vector::StoreOp it) -> Replacement {
        if (staysWhole(it.getVectorType(), it.getBase(), target))
          return std::nullopt;
        return storeBy(it, getContiguous(emit, it.getIndices()));
      })
      .Case([&](vector::MaskedLoadOp it) {
        return loadBy(it, getContiguous(emit, it.getIndices(), it.getMask()));
      })
      .Case([&](vector::MaskedStoreOp it) {
        return storeBy(it, getContiguous(emit, it.getIndices(), it.getMask()));
      })
      .Case([&](vector::ExpandLoadOp it) {
        return loadBy(it, getCompressed(emit, it.getIndices(), it.getMask()));
      })
      .Case([&](vector::CompressStoreOp it) {
        return storeBy(it, getCompressed(emit, it.getIndices(), it.getMask()));
      })
      .Case([&](vector::GatherOp it) {
        return loadBy(it, getScattered(emit, it));
      })
      .Case([&](vector::ScatterOp it) {
        return storeBy(it, getScattered(emit, it));
      })
      .Case([&](VectorTransferOpInterface it) {
        return scalarizeTransfer(emit, it, target);
      })
      .Default(std::nullopt);
}
