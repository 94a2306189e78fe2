//===- CallGraph.cpp - What each function reaches -------------------------===//

#include "SPIRV/CallGraph.h"

using namespace llvm;
using namespace gpuatomic::binary;

CallGraph::CallGraph(const Module &module) {
  auto collectEdges = [&](ArrayRef<Inst> insts) {
    SmallSetVector<Id, 4> found;
    for (const Inst &inst : insts)
      inst.forEachUse([&](Id id) {
        if (edges.contains(id))
          found.insert(id);
      });
    return found;
  };

  // A constant is a node only if it leads to a variable, which keeps the walk
  // from each entry point short.
  for (const Inst &inst : module.globals) {
    SmallSetVector<Id, 4> found = collectEdges(inst);
    bool isVariable = inst.opcode == spv::Op::OpVariable;
    if (isVariable)
      variables[inst.result] = &inst;
    if (isVariable || !found.empty())
      edges[inst.result] = std::move(found);
  }
  for (const Function &function : module.functions)
    edges.try_emplace(function.getId());
  for (const Function &function : module.functions)
    edges[function.getId()] = collectEdges(function.body);
}

SmallVector<const Inst *> CallGraph::getVariables(Id function) const {
  SmallVector<const Inst *> found;
  SetVector<Id> reached;
  if (edges.contains(function))
    reached.insert(function);
  for (size_t next = 0; next < reached.size(); ++next) {
    Id id = reached[next];
    if (const Inst *variable = variables.lookup(id))
      found.push_back(variable);
    reached.insert_range(edges.find(id)->second);
  }
  return found;
}

std::optional<Id> CallGraph::findRecursion() const {
  // A depth-first search with its own stack: call chains can be long.
  DenseSet<Id> seen, onPath;
  SmallVector<std::pair<Id, ArrayRef<Id>>> path;
  auto enter = [&](Id id) {
    if (!seen.insert(id).second)
      return;
    onPath.insert(id);
    path.emplace_back(id, edges.find(id)->second.getArrayRef());
  };
  for (Id root : make_first_range(edges)) {
    enter(root);
    while (!path.empty()) {
      ArrayRef<Id> &unvisited = path.back().second;
      if (unvisited.empty()) {
        onPath.erase(path.pop_back_val().first);
        continue;
      }
      Id callee = unvisited.consume_front();
      if (onPath.contains(callee))
        return callee;
      enter(callee);
    }
  }
  return std::nullopt;
}
