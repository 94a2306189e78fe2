//===- Lanes.h - Building blocks among a subgroup's lanes -------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_LANES_H
#define GPUATOMIC_LIB_TRANSFORMS_LANES_H

#include "Transforms/Emitter.h"
#include "gpuatomic/Target/Target.h"

namespace gpuatomic {

/// Tells whether the target has ballots and shuffles, and a mask that fits in
/// 64 bits. The functions below need that.
bool hasLaneOps(const Target &target);

/// An integer with a bit for each lane.
mlir::Type getMaskType(Emitter &emit, const Target &target);
mlir::Value getActiveLanes(Emitter &emit, const Target &target);

/// This thread's lane, as an i32.
mlir::Value getLane(Emitter &emit);
/// The mask of type `type` that holds only `lane`.
mlir::Value getLaneBit(Emitter &emit, mlir::Value lane, mlir::Type type);

/// What the lane `from` has as `value`, which may be any scalar.
mlir::Value buildShuffle(Emitter &emit, mlir::Value value, mlir::Value from,
                         mlir::Value lanes);

/// Those of `lanes` that have the same i64 `key` as this one.
mlir::Value findPeers(Emitter &emit, mlir::Value key, mlir::Value lanes,
                      const Target &target);

/// This thread's position in its workgroup, counted along x first, and the
/// number of threads there. Both are indices.
mlir::Value getLinearThreadId(Emitter &emit);
mlir::Value getWorkgroupThreads(Emitter &emit);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_LANES_H
