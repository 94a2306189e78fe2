//===- Collectives.cpp - Ops among a subgroup or a workgroup --------------===//

#include "Transforms/Collectives/Collectives.h"

#include "Transforms/Emitter.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace gpuatomic;

bool gpuatomic::isCollective(Operation *op) {
  return isa<gpu::AllReduceOp, gpu::SubgroupReduceOp, gpu::ShuffleOp,
             gpu::RotateOp, gpu::SubgroupBroadcastOp>(op);
}

uint64_t gpuatomic::getNamedLanes(Operation *op) {
  if (auto shuffle = dyn_cast<gpu::ShuffleOp>(op))
    return uint32_t(getConstantIntValue(shuffle.getWidth()).value_or(0));
  if (auto rotation = dyn_cast<gpu::RotateOp>(op))
    return rotation.getWidth();
  if (auto reduction = dyn_cast<gpu::SubgroupReduceOp>(op))
    return uint64_t(reduction.getClusterSize().value_or(0)) *
           reduction.getClusterStride();
  auto broadcast = dyn_cast<gpu::SubgroupBroadcastOp>(op);
  std::optional<int64_t> lane = broadcast && broadcast.getLane()
                                    ? getConstantIntValue(broadcast.getLane())
                                    : std::nullopt;
  return lane ? uint64_t(uint32_t(*lane)) + 1 : 0;
}

Kind gpuatomic::getKind(gpu::AllReduceOperation operation, Type type) {
  using Op = gpu::AllReduceOperation;
  switch (operation) {
  case Op::ADD:
    return isa<FloatType>(type) ? Kind::AddF : Kind::AddI;
  case Op::MUL:
    return isa<FloatType>(type) ? Kind::MulF : Kind::MulI;
  case Op::MINUI:
    return Kind::MinU;
  case Op::MINSI:
    return Kind::MinS;
  case Op::MAXUI:
    return Kind::MaxU;
  case Op::MAXSI:
    return Kind::MaxS;
  case Op::AND:
    return Kind::AndI;
  case Op::OR:
    return Kind::OrI;
  case Op::XOR:
    return Kind::XOrI;
  default:
    return *symbolizeKind(stringifyEnum(operation));
  }
}

ShuffleSource gpuatomic::getSource(Emitter &emit, gpu::ShuffleOp op,
                                   Value lane) {
  Value source = op.getOffset();
  if (op.getMode() == gpu::ShuffleMode::XOR)
    source = emit.bitXor(lane, source);
  else if (op.getMode() == gpu::ShuffleMode::UP)
    source = emit.sub(lane, source);
  else if (op.getMode() == gpu::ShuffleMode::DOWN)
    source = emit.add(lane, source);
  Value isValid = emit.lt(emit.max(lane, source), op.getWidth());
  return {emit.select(isValid, source, lane), isValid};
}
