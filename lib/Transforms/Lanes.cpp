//===- Lanes.cpp - Building blocks among a subgroup's lanes ---------------===//

#include "Transforms/Lanes.h"

#include "gpuatomic/IR/Ops.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace gpuatomic;

bool gpuatomic::hasLaneOps(const Target &target) {
  const SubgroupFeatures &subgroup = target.subgroup;
  return subgroup.ballot && subgroup.shuffle && subgroup.maxSize != 0 &&
         subgroup.maxSize <= 64;
}

Type gpuatomic::getMaskType(Emitter &emit, const Target &target) {
  return emit.getInt(target.subgroup.maxSize > 32 ? 64 : 32);
}

Value gpuatomic::getActiveLanes(Emitter &emit, const Target &target) {
  return emit.create<ActiveLanesOp>(getMaskType(emit, target));
}

Value gpuatomic::getLane(Emitter &emit) {
  return emit.resize(emit.create<gpu::LaneIdOp>(nullptr), emit.getInt(32));
}

Value gpuatomic::getLaneBit(Emitter &emit, Value lane, Type type) {
  return emit.shl(1, emit.resize(lane, type));
}

Value gpuatomic::buildShuffle(Emitter &emit, Value value, Value from,
                              Value lanes) {
  if (matchPattern(value, m_Constant()))
    return value;
  Value bits = emit.toBits(value);
  Value all = emit.constant(bits.getType(), 0);
  for (unsigned low = 0; low < getStorageBits(bits.getType()); low += 32) {
    Value word = emit.create<ShuffleOp>(
        emit.resize(emit.shr(bits, low), emit.getInt(32)), from, lanes);
    all = emit.bitOr(all, emit.shl(emit.resize(word, bits.getType()), low));
  }
  return emit.fromBits(all, value.getType());
}

Value gpuatomic::findPeers(Emitter &emit, Value key, Value lanes,
                           const Target &target) {
  if (target.subgroup.match)
    return emit.create<MatchOp>(key, lanes);
  // Each round finds the peers of one of the lanes that are left.
  return emit.doWhile({lanes, lanes}, [&](Emitter::Values &state) {
    Value &peers = state[0], &left = state[1];
    Value same =
        emit.eq(key, buildShuffle(emit, key, emit.highestBit(left), lanes));
    Value group = emit.create<BallotOp>(same, lanes);
    peers = emit.select(same, group, peers);
    left = emit.bitXor(left, group);
    return emit.ne(left, 0);
  })[0];
}

Value gpuatomic::getLinearThreadId(Emitter &emit) {
  Value id = emit.create<gpu::ThreadIdOp>(gpu::Dimension::z);
  for (gpu::Dimension axis : {gpu::Dimension::y, gpu::Dimension::x}) {
    id = emit.mul(id, emit.create<gpu::BlockDimOp>(axis));
    id = emit.add(id, emit.create<gpu::ThreadIdOp>(axis));
  }
  return id;
}

Value gpuatomic::getWorkgroupThreads(Emitter &emit) {
  Value threads = emit.create<gpu::BlockDimOp>(gpu::Dimension::x);
  for (gpu::Dimension axis : {gpu::Dimension::y, gpu::Dimension::z})
    threads = emit.mul(threads, emit.create<gpu::BlockDimOp>(axis));
  return threads;
}
