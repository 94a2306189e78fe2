//===- CheckSupport.cpp - Reports what a target cannot do -----------------===//

#include "Analysis/Combining.h"
#include "Analysis/Fences.h"
#include "Analysis/Memory.h"
#include "Transforms/PassDetail.h"
#include "gpuatomic/Transforms/Passes.h"
#include "mlir/IR/TypeUtilities.h"

namespace gpuatomic {
#define GEN_PASS_DEF_CHECKSUPPORTPASS
#include "gpuatomic/Transforms/Passes.h.inc"
} // namespace gpuatomic

using namespace mlir;
using namespace gpuatomic;

static LogicalResult checkAtomic(Operation *op, const Target &target,
                                 bool requireNative) {
  Request request = Request::of(op);
  // An exact sum is made of integer adds, which the sum's own pass checks.
  if (needsExactSum(op))
    requireNative = false;
  Strategy strategy = chooseStrategy(request, target);
  if (!strategy.isSupported())
    return emitRefusal(op, request, strategy, target);
  if (requireNative && strategy.retries()) {
    // A diagnostic would put the type in quotes, as no other refusal does.
    std::string type;
    llvm::raw_string_ostream(type) << request.type;
    return emitError(op->getLoc())
           << request.getVerb() << " on " << type << " needs a "
           << (strategy.method == Method::DriverLock ? "lock" : "loop")
           << ", which --require-native forbids: " << strategy.reason;
  }
  if (request.order == Order::SeqCst && !target.hasSeqCst &&
      strategy.method != Method::Plain)
    emitWarning(op->getLoc())
        << target.name << " has no seq_cst; this " << request.getVerb()
        << " is acq_rel between barriers, with no single order of all such ops";
  if (request.scope == Scope::System && request.order != Order::Relaxed &&
      target.fencesOnlyDevice && request.spaces.contains(Space::Global))
    emitWarning(op->getLoc())
        << "the driver of " << target.name
        << " fences only the device, so this " << request.getVerb()
        << " at system scope orders nothing for the host; "
           "use device scope, and let the host wait for the kernel";
  return success();
}

static LogicalResult checkSubgroupOp(Operation *op, const Target &target) {
  if (isa<MatchOp>(op) && !target.subgroup.match)
    return emitError(op->getLoc()) << "match needs subgroup matching, which "
                                   << target.name << " lacks";
  Value mask =
      isa<ActiveLanesOp>(op) ? op->getResult(0) : op->getOperands().back();
  if (target.api == Api::CUDA && !mask.getType().isInteger(32))
    return emitError(op->getLoc())
           << "a mask of lanes is an i32 on " << target.name;
  return success();
}

/// LLVM drops a rounding mode on the way to PTX, Vulkan has one only for f16,
/// and an emulated type rounds to nearest.
static LogicalResult checkRounding(arith::TruncFOp op, const Target &target) {
  constexpr auto nearest = arith::RoundingMode::to_nearest_even;
  Type type = getElementTypeOrSelf(op.getType());
  bool isKept = type.isF16() ? target.hasF16 && target.api != Api::CUDA
                             : type.isF32() && target.api == Api::LevelZero;
  if (isKept || op.getRoundingmode().value_or(nearest) == nearest)
    return success();
  return emitError(op.getLoc()) << target.name << " rounds to " << type
                                << " only to nearest even, not "
                                << stringifyEnum(*op.getRoundingmode());
}

static bool holdsF64(Type type) {
  return type.walk([](Float64Type) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

/// Reports the first f64 value, since a driver may abort on any.
static LogicalResult checkNoF64(Operation *function, const Target &target) {
  WalkResult walk = function->walk([&](Operation *op) {
    if (llvm::none_of(op->getResultTypes(), [](Type type) {
          return !isa<BaseMemRefType>(type) && holdsF64(type);
        }))
      return WalkResult::advance();
    emitError(op->getLoc()) << op->getName() << " needs f64 arithmetic, which "
                            << target.name << " lacks (it has no fp64)";
    return WalkResult::interrupt();
  });
  return failure(walk.wasInterrupted());
}

static LogicalResult checkFunction(FunctionOpInterface function,
                                   const Target &target) {
  if (!target.hasF64 && failed(checkNoF64(function, target)))
    return failure();
  bool isValid = true;
  function.walk([&](Operation *op) {
    if (isa<ActiveLanesOp, BallotOp, ShuffleOp, MatchOp>(op))
      isValid &= succeeded(checkSubgroupOp(op, target));
    else if (auto truncation = dyn_cast<arith::TruncFOp>(op))
      isValid &= succeeded(checkRounding(truncation, target));
  });
  if (!isValid)
    return failure();
  auto kernel = dyn_cast<gpu::GPUFuncOp>(*function);
  uint64_t bytes = kernel ? getWorkgroupBytes(kernel) : 0;
  if (bytes <= target.workgroupMemoryBytes)
    return success();
  return emitError(function.getLoc())
         << "kernel '" << function.getName() << "' needs " << bytes
         << " bytes of workgroup memory, but " << target.name << " has "
         << target.workgroupMemoryBytes;
}

namespace {
struct CheckSupport
    : TargetPass<gpuatomic::impl::CheckSupportPassBase<CheckSupport>> {
  using TargetPass::TargetPass;

  LogicalResult run(const TargetLookup &targets) override {
    markAllAnalysesPreserved();
    // The atomics go first, for theirs is the more useful message.
    auto check = [&](Operation *op, const Target &target) {
      return checkAtomic(op, target, requireNative);
    };
    LogicalResult accesses = forEach<AccessOp>(targets, check);
    if (failed(forEach<FenceOp>(targets, check)) || failed(accesses))
      return failure();
    StringRef flag = reproducible    ? "--reproducible"
                     : requireNative ? "--require-native"
                                     : "";
    bool reachesAll = true;
    getOperation()->walk([&](Operation *op) {
      if (std::optional<BuiltIn> builtIn = getBuiltIn(op);
          builtIn && builtIn->isAtomic)
        reachesAll &= succeeded(reportUnraisedAtomic(op->getLoc(), flag));
    });
    return success(reachesAll && succeeded(forEach<FunctionOpInterface>(
                                     targets, checkFunction)));
  }
};
} // namespace
