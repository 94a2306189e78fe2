//===- CallGraph.h - What each function reaches -----------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_SPIRV_CALLGRAPH_H
#define GPUATOMIC_LIB_SPIRV_CALLGRAPH_H

#include "SPIRV/Module.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace gpuatomic::binary {

/// Links functions to their callees and to the global variables that they use,
/// directly or through constants. It refers to the module's globals.
class CallGraph {
public:
  explicit CallGraph(const Module &module);

  /// The OpVariables that a function's call tree uses.
  llvm::SmallVector<const Inst *> getVariables(Id function) const;

  /// A function that calls itself, directly or not.
  std::optional<Id> findRecursion() const;

private:
  llvm::MapVector<Id, llvm::SmallSetVector<Id, 4>> edges;
  llvm::DenseMap<Id, const Inst *> variables;
};

} // namespace gpuatomic::binary

#endif // GPUATOMIC_LIB_SPIRV_CALLGRAPH_H
