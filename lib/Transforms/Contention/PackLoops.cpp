//===- PackLoops.cpp - Vector atomics across a loop's rounds --------------===//

#include "Analysis/LoopUpdates.h"
#include "Transforms/Contention/Jam.h"
#include "Transforms/PassDetail.h"
#include "gpuatomic/Transforms/Passes.h"

namespace gpuatomic {
#define GEN_PASS_DEF_PACKLOOPSPASS
#include "gpuatomic/Transforms/Passes.h.inc"
} // namespace gpuatomic

using namespace mlir;
using namespace gpuatomic;

/// Runs the rounds `width` at a time, and leaves the odd ones to `loop`.
static void pack(scf::ForOp loop, unsigned width, const Target &target) {
  OpBuilder builder(loop);
  Emitter emit(builder, loop.getLoc());
  Value begin = loop.getLowerBound();
  Value rounds =
      emit.sub(emit.fold<arith::MaxSIOp>(loop.getUpperBound(), begin), begin);
  Value end = emit.add(begin, emit.bitAnd(rounds, -int64_t(width)));
  emit.forEach(begin, end, width, [&](Value first) {
    jam(emit, *loop.getBody(), first, /*step=*/1, width, target);
  });
  loop.setLowerBound(end);
}

namespace {
struct PackLoops : TargetPass<gpuatomic::impl::PackLoopsPassBase<PackLoops>> {
  using TargetPass::TargetPass;

  LogicalResult run(const TargetLookup &targets) override {
    return forEach<scf::ForOp>(
        targets, [&](scf::ForOp loop, const Target &target) {
          if (unsigned width = getPackingWidth(loop, target); width > 1) {
            pack(loop, width, target);
            ++numPacked;
          }
          return success();
        });
  }
};
} // namespace
