//===- Spaces.cpp - Where a memref or a pointer points --------------------===//

#include "gpuatomic/Analysis/Spaces.h"

#include "IR/Marks.h"
#include "Planner/Origin.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace gpuatomic;

SmallVector<Space, 3> SpaceSet::getMembers() const {
  SmallVector<Space, 3> members;
  for (Space space : {Space::Global, Space::Workgroup, Space::Private})
    if (contains(space))
      members.push_back(space);
  return members;
}

Space SpaceSet::summarize() const {
  if (*this == Space::Cluster)
    return Space::Cluster;
  SmallVector<Space, 3> members = getMembers();
  return members.size() == 1 ? members.front() : Space::Generic;
}

using Values = SmallVector<Value, 2>;

/// What the control flow of `op` forwards to `value`, which is its result or an
/// argument of one of its regions.
static Values getForwarded(RegionBranchOpInterface op, Value value) {
  // A conversion in progress leaves ops whose regions it has taken.
  if (op->getRegion(0).empty())
    return {};
  RegionBranchInverseSuccessorMapping operands;
  op.getSuccessorInputOperandMapping(operands);
  return llvm::map_to_vector<2>(
      operands[value], [](OpOperand *operand) { return operand->get(); });
}

/// The memref whose descriptor a pointer was taken from, or null.
static Value getAddressedMemRef(LLVM::IntToPtrOp op) {
  auto cast = op.getArg().getDefiningOp<arith::IndexCastOp>();
  if (!cast || !op->hasAttr(basedAttrName))
    return nullptr;
  auto address =
      cast.getIn().getDefiningOp<memref::ExtractAlignedPointerAsIndexOp>();
  return address ? address.getSource() : Value();
}

/// The values that `value` is one step removed from. None for an origin.
static Values getSources(Value value) {
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    auto parent = dyn_cast_or_null<RegionBranchOpInterface>(
        argument.getOwner()->getParentOp());
    return parent ? getForwarded(parent, value) : Values();
  }
  return TypeSwitch<Operation *, Values>(value.getDefiningOp())
      .Case(
          [](ViewLikeOpInterface op) -> Values { return {op.getViewSource()}; })
      .Case<LLVM::GEPOp, LLVM::AddrSpaceCastOp, memref::TransposeOp,
            memref::ExtractStridedMetadataOp>(
          [](Operation *op) -> Values { return {op->getOperand(0)}; })
      .Case([](LLVM::IntToPtrOp op) -> Values {
        Value memref = getAddressedMemRef(op);
        return memref ? Values{memref} : Values();
      })
      .Case<arith::SelectOp, LLVM::SelectOp>([](Operation *op) -> Values {
        return {op->getOperand(1), op->getOperand(2)};
      })
      .Case([&](RegionBranchOpInterface op) { return getForwarded(op, value); })
      .Default([](Operation *op) -> Values {
        if (op->getName().getStringRef() == "ptr.to_ptr")
          return {op->getOperand(0)};
        return {};
      });
}

/// Walks back from `base`, up to the origins or to where `isEnd` holds.
static Values trace(Value base, function_ref<bool(Value)> isEnd) {
  Values ends = traceBack(base, [&](Value value) {
    return isEnd(value) ? Values() : getSources(value);
  });
  // Lifting control flow leaves poison, on paths that never use it.
  auto isPoison = [](Value end) { return !!end.getDefiningOp<ub::PoisonOp>(); };
  if (!llvm::all_of(ends, isPoison))
    llvm::erase_if(ends, isPoison);
  return ends;
}

Values gpuatomic::getOrigins(Value base) {
  return trace(base, [](Value) { return false; });
}

static gpu::GPUFuncOp getOwner(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  // A conversion in progress leaves blocks that belong to nothing.
  if (!argument || !argument.getOwner()->getParent() ||
      !argument.getOwner()->isEntryBlock())
    return nullptr;
  return dyn_cast_or_null<gpu::GPUFuncOp>(argument.getOwner()->getParentOp());
}

bool gpuatomic::isKernelArgument(Value value) {
  gpu::GPUFuncOp function = getOwner(value);
  return function && function.isKernel() &&
         cast<BlockArgument>(value).getArgNumber() < function.getNumArguments();
}

static bool isStackAllocation(Value origin) {
  return isa_and_nonnull<memref::AllocaOp, LLVM::AllocaOp>(
      origin.getDefiningOp());
}

/// True for memory that the kernel itself declares.
static bool isLocal(Value origin) {
  return isStackAllocation(origin) ||
         (getOwner(origin) && cast<BlockArgument>(origin).getArgNumber() >=
                                  getOwner(origin).getNumArguments());
}

static std::optional<Space> getKnownSpace(Value value) {
  std::optional<Space> declared = getDeclaredSpace(value.getType());
  if (declared && declared != Space::Generic)
    return declared;
  if (isKernelArgument(value) || value.getDefiningOp<memref::GetGlobalOp>() ||
      value.getDefiningOp<LLVM::AddressOfOp>())
    return Space::Global;
  if (isStackAllocation(value))
    return Space::Private;
  if (gpu::GPUFuncOp owner = getOwner(value); owner && isLocal(value))
    return llvm::is_contained(owner.getWorkgroupAttributions(), value)
               ? Space::Workgroup
               : Space::Private;
  return std::nullopt;
}

SpaceSet gpuatomic::getSpaces(Value base) {
  SpaceSet spaces;
  for (Value end :
       trace(base, [](Value value) { return !!getKnownSpace(value); })) {
    std::optional<Space> space = getKnownSpace(end);
    spaces |= space ? *space : SpaceSet::all();
  }
  return spaces;
}

SpaceSet gpuatomic::getSpaces(AccessOp op) {
  if (std::optional<Space> promised = op.getSpace())
    return *promised;
  // What a launch takes from the host is global, even from the host's stack.
  auto launch = op->getParentOfType<gpu::LaunchOp>();
  if (!launch)
    return getSpaces(op.getBase());
  SpaceSet spaces;
  for (Value origin : getOrigins(op.getBase()))
    spaces |= launch.getBody().isAncestor(origin.getParentRegion())
                  ? getSpaces(origin)
                  : SpaceSet(Space::Global);
  return spaces;
}
