//===- SiteIndex.h - The atomics of a module, as it was read ----*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_SITEINDEX_H
#define GPUATOMIC_LIB_COMPILER_LLVM_SITEINDEX_H

#include "Compiler/LLVM/IR/Site.h"
#include "Compiler/LLVM/Input.h"
#include "Planner/FenceReach.h"

namespace gpuatomic {

/// Numbers each atomic, so that its copies can name its place, and knows which
/// functions reach atomics and fences.
class SiteIndex {
public:
  /// Reports each atomic that no target can do.
  static mlir::FailureOr<SiteIndex> build(LLVMInput &input);

  bool isEmpty() const { return places.empty(); }
  /// The number of the atomic that `site` is, or is a copy of.
  std::optional<unsigned> getNumber(const Site &site) const;
  mlir::Location locate(const llvm::Instruction &instruction) const;

  /// Tells whether `function` holds a `modify`, or calls one that does.
  bool reachesUpdate(const llvm::Function &function) const {
    return updating.contains(&function);
  }
  bool mayRunFence(const llvm::Function &function) const {
    return fences.mayRunFence(&function);
  }
  /// Tells whether a thread that runs `function` may wait in a loop for
  /// another.
  bool mayWait(const llvm::Function &function) const {
    return waits.mayRunFence(&function);
  }

private:
  explicit SiteIndex(LLVMInput &input) : input(&input) {}
  mlir::LogicalResult visit(llvm::Instruction &instruction);
  void findWaits(llvm::Function &function);

  LLVMInput *input;
  std::vector<mlir::Location> places;
  /// Those that reach a `modify`, and those that reach a read of what another
  /// thread may be writing.
  llvm::SmallSetVector<const llvm::Function *, 8> updating, reading;
  llvm::DenseSet<const llvm::Instruction *> reads;
  /// A wait reaches as far through the calls as a fence does.
  FenceReach fences, waits;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_SITEINDEX_H
