//===- RaisedFunction.h - A function's atomics, as stubs --------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_RAISEDFUNCTION_H
#define GPUATOMIC_LIB_COMPILER_LLVM_RAISEDFUNCTION_H

#include "Compiler/LLVM/ApplyPlan.h"
#include "Compiler/LLVM/SiteIndex.h"

namespace gpuatomic {

struct RaisedSite {
  Site site;
  mlir::func::FuncOp stub;
  /// They follow a value that is the result of another site.
  llvm::WeakTrackingVH pointer, operand, expected;
};

/// Each atomic of one function has a stub, with the user's permissions.
struct RaisedFunction {
  /// `original` is the function that this is, or is a copy of. An atomic that
  /// no target can do is left out, and is listed in `errors`.
  RaisedFunction(llvm::Function &function, const llvm::Function &original,
                 const SiteIndex &index, Stubs &stubs);

  /// Replaces each atomic by a call of its stub. Gives the summary's sites.
  llvm::SmallVector<CalledSite> callStubs(Splicer &splicer);
  void eraseStubs();

  Stubs &stubs;
  std::vector<RaisedSite> sites;
  LLVMSummary summary;
  /// The place in `sites` of each site of the summary, and of each of its
  /// exchanges.
  llvm::SmallVector<unsigned> summarized, exchanges;
  /// Inlining may show an atomic to be impossible.
  llvm::SmallVector<std::pair<mlir::Location, std::string>, 0> errors;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_RAISEDFUNCTION_H
