//===- MLIRInput.cpp - The kernels of an MLIR file ------------------------===//

#include "Compiler/MLIRInput.h"

#include "Compiler/MergeKernels.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;
using namespace gpuatomic;

/// Far above real use, and far below what the stack holds.
constexpr int maxNesting = 1000;

/// Counts brackets outside strings and comments, before any recursion sees
/// them.
static LogicalResult checkNesting(Session &session) {
  StringRef text = session.source.getBuffer();
  int depth = 0;
  unsigned line = 1;
  for (size_t i = 0; i < text.size(); ++i) {
    char c = text[i];
    if (c == '"') {
      for (++i; i < text.size() && text[i] != '"' && text[i] != '\n'; ++i)
        i += text[i] == '\\';
    } else if (text.substr(i).starts_with("//")) {
      i = std::min(text.find('\n', i), text.size()) - 1;
    } else if (c == '\n') {
      ++line;
    } else if (c == '>' && i > 0 && text[i - 1] == '-') {
      continue;
    } else if (StringRef(")]}>").contains(c)) {
      depth = std::max(depth - 1, 0);
    } else if (StringRef("([{<").contains(c) &&
               !text.substr(i).starts_with("<=") && ++depth > maxNesting) {
      return emitError(FileLineColLoc::get(&session.context,
                                           session.source.getBufferIdentifier(),
                                           line, 1))
             << "brackets nest deeper than the limit of " << maxNesting;
    }
  }
  return success();
}

/// Bytecode has no brackets, and its reader needs no recursion.
static LogicalResult checkNesting(Block &top) {
  SmallVector<std::pair<Operation *, int>> ops;
  for (Operation &op : top)
    ops.push_back({&op, 1});
  for (size_t next = 0; next < ops.size(); ++next) {
    auto [op, depth] = ops[next];
    if (depth > maxNesting)
      return emitError(op->getLoc())
             << "regions nest deeper than the limit of " << maxNesting;
    for (Region &region : op->getRegions())
      for (Operation &inner : region.getOps())
        if (inner.getNumRegions() > 0)
          ops.push_back({&inner, depth + 1});
  }
  return success();
}

OwningOpRef<ModuleOp> gpuatomic::readKernels(Session &session) {
  if (!isBytecode(session.source) && failed(checkNesting(session)))
    return nullptr;
  // The host's ops may be of any dialect. The allow-list guards the kernels.
  session.context.allowUnregisteredDialects();
  OwningOpRef<ModuleOp> file = parseSourceFile<ModuleOp>(
      session.sources,
      ParserConfig(&session.context, /*verifyAfterParse=*/false));
  if (!file || failed(checkNesting(*file->getBody())) || failed(verify(*file)))
    return nullptr;
  return mergeKernels(session, *file);
}
