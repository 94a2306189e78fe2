//===- KernelBody.h - The user's code, in either IR -------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_CONTENTION_KERNELBODY_H
#define GPUATOMIC_LIB_TRANSFORMS_CONTENTION_KERNELBODY_H

#include "Transforms/Emitter.h"
#include "gpuatomic/IR/Ops.h"

#include <array>

namespace gpuatomic {

/// A number for each dimension of a launch, as an index.
using Dimensions = std::array<mlir::Value, 3>;

/// Where a logical thread is. Null stands for the place of the real one.
struct Position {
  Dimensions thread, workgroup, global;
};

/// The user's launch, for a variant that runs under another.
struct LaunchSizes {
  Dimensions grid, workgroup;
};

/// Follows a site's op into its copies.
void tagSite(ModifyOp op, unsigned site);
/// The copies of sites under `root`, each with its site's position.
llvm::SmallVector<std::pair<ModifyOp, unsigned>>
findTaggedSites(mlir::Operation *root);
void untagSite(ModifyOp op);

/// What the driver loop needs of the code that it runs.
class KernelBody {
public:
  virtual ~KernelBody() = default;

  /// Runs one logical thread, if `exists` holds. Its sites are tagged.
  virtual void run(Emitter &emit, const Position &position,
                   mlir::Value exists) = 0;
  /// Runs the real thread, for a launch that privatises nothing.
  virtual void runAsLaunched(Emitter &emit) = 0;
  /// The functions that hold more of the sites that `run` reaches. The code
  /// that replaces those sites uses values of the driver, which the body must
  /// then pass on.
  virtual llvm::ArrayRef<mlir::Operation *> getHooks() { return {}; }
  /// Tells whether each workgroup is whole, and the grid starts at 0.
  virtual mlir::Value isRegularLaunch(Emitter &emit) {
    return emit.boolean(true);
  }

  /// An op with the site's kind, types and permissions.
  virtual ModifyOp getModel(unsigned site) = 0;
  /// The cell of a site that is the same across workgroups.
  virtual Cell getCell(Emitter &emit, unsigned site) = 0;
  /// Null for a buffer that has no base.
  virtual mlir::Value getBase(Emitter &emit, unsigned buffer) = 0;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_CONTENTION_KERNELBODY_H
