//===- Plan.h - From a launch plan to commands ------------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_RUNTIME_PLAN_H
#define GPUATOMIC_LIB_RUNTIME_PLAN_H

#include "Runtime/Driver.h"

namespace gpuatomic::detail {

/// Evaluates one kernel's plan for one launch. It touches no device, so every
/// refusal comes before anything is written.
class PlanEvaluator {
public:
  PlanEvaluator(const Target &target, const DeviceLimits &limits,
                const Kernel &kernel, llvm::ArrayRef<Argument> arguments,
                const LaunchOptions &options, uint64_t scratchLimit)
      : target(target), limits(limits), kernel(kernel), arguments(arguments),
        options(options), scratchLimit(scratchLimit) {}

  /// Checks the arguments, the launch's shape and the plan's requirements, and
  /// lays out the scratch buffers.
  llvm::Error prepare();
  /// These three hold after `prepare`.
  bool isEmpty() const { return passes == 0; }
  uint64_t getScratchBytes() const { return scratchBytes; }
  /// How much at the start of the scratch a pass may leave other than zero.
  uint64_t getDirtyBytes() const { return dirtyBytes; }

  /// Appends the commands of every pass, and returns the first pass's variant.
  /// `getScratchBytes` bytes must lie at `address`. The commands get `module`
  /// and `scratch` as they are, which may be null. The first pass clears
  /// `scratch.bytes`, which must cover all of those bytes that are not zero.
  /// Any variant but the last is passed over if its step is among the `broken`.
  llvm::Expected<llvm::StringRef>
  emit(Module *module, Clear scratch, uint64_t address,
       llvm::ArrayRef<const Step *> broken,
       llvm::SmallVectorImpl<Command> &commands);

private:
  struct Region {
    uint64_t offset;
    uint64_t cells;
  };

  uint64_t evaluate(const Expr &expr) const;
  uint64_t getFact(Expr::Op op, uint64_t index, uint64_t dimension) const;
  llvm::Error layOutScratch();
  llvm::Error emitStep(Module *module, const Step &step,
                       llvm::SmallVectorImpl<Command> &commands) const;

  const Target &target;
  const DeviceLimits &limits;
  const Kernel &kernel;
  llvm::ArrayRef<Argument> arguments;
  const LaunchOptions &options;
  uint64_t scratchLimit;

  llvm::SmallVector<Region, 4> regions;
  uint64_t scratchBytes = 0;
  uint64_t dirtyBytes = 0;
  uint64_t scratchAddress = 0;
  uint64_t passes = 0;
  uint64_t pass = 0;
};

/// `word` is the start of the scratch after a launch.
llvm::Error checkAssertions(const Kernel &kernel, uint32_t word);

} // namespace gpuatomic::detail

#endif // GPUATOMIC_LIB_RUNTIME_PLAN_H
