//===- MLIRInput.cpp - The kernels of an MLIR file ------------------------===//

#include "Compiler/MLIRInput.h"

#include "IR/Collect.h"
#include "Support/Text.h"
#include "Transforms/Launch.h"
#include "gpuatomic/IR/Dialect.h"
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

/// Moves the contents of `from` into `into`. Helpers and globals give way to a
/// name that is taken; kernels are launched by name, and cannot.
static LogicalResult merge(gpu::GPUModuleOp from, gpu::GPUModuleOp into) {
  SymbolTable source(from), destination(into);
  auto symbols = llvm::to_vector(from.getOps<SymbolOpInterface>());
  for (SymbolOpInterface symbol : symbols) {
    Operation *other = destination.lookup(symbol.getName());
    if (!other)
      continue;
    bool isKernel = isa<gpu::GPUFuncOp>(*symbol);
    if (isKernel && isa<gpu::GPUFuncOp>(other)) {
      InFlightDiagnostic error = emitError(symbol.getLoc())
                                 << "two kernels are named '"
                                 << symbol.getName() << "'";
      error.attachNote(other->getLoc()) << "the other is here";
      return error;
    }
    if (failed(isKernel ? destination.renameToUnique(other, &source)
                        : source.renameToUnique(symbol, &destination)))
      return emitError(symbol.getLoc(),
                       "cannot rename this to join the modules");
  }
  for (SymbolOpInterface symbol : symbols)
    symbol->moveBefore(into.getBody(), into.getBody()->end());
  return success();
}

/// Drops the kernels other than the one that the options name, if they do.
static LogicalResult selectKernel(Session &session,
                                  ArrayRef<gpu::GPUModuleOp> modules) {
  SmallVector<std::pair<gpu::GPUFuncOp, std::string>> entries;
  for (gpu::GPUModuleOp module : modules) {
    for (auto entry : module.getOps<gpu::GPUFuncOp>()) {
      FailureOr<Launch> launch = Launch::read(entry);
      if (failed(launch))
        return failure();
      if (entry.isKernel())
        entries.push_back({entry, launch->kernel});
    }
  }
  if (entries.empty())
    return session.emitError() << "there is no kernel here; write a `gpu.func` "
                                  "marked `kernel` in a `gpu.module`";
  StringRef wanted = session.options.kernel;
  if (wanted.empty())
    return success();
  SmallVector<StringRef> names(llvm::make_second_range(entries));
  if (!llvm::is_contained(names, wanted))
    return session.emitError()
           << "no kernel is named " << quote(wanted) << suggest(wanted, names);
  for (auto &[entry, name] : entries)
    if (name != wanted)
      entry.erase();
  return success();
}

OwningOpRef<ModuleOp> gpuatomic::readKernels(Session &session) {
  if (!isBytecode(session.source) && failed(checkNesting(session)))
    return nullptr;
  OwningOpRef<ModuleOp> file = parseSourceFile<ModuleOp>(
      session.sources,
      ParserConfig(&session.context, /*verifyAfterParse=*/false));
  if (!file || failed(checkNesting(*file->getBody())) || failed(verify(*file)))
    return nullptr;
  SmallVector<gpu::GPUModuleOp> modules = collect<gpu::GPUModuleOp>(*file);
  if (failed(selectKernel(session, modules)))
    return nullptr;

  OwningOpRef<ModuleOp> result = ModuleOp::create(file->getLoc());
  OpBuilder builder = OpBuilder::atBlockEnd(result->getBody());
  auto kernels = gpu::GPUModuleOp::create(builder, file->getLoc(), "kernels");
  session.context.loadDialect<GPUAtomicDialect>();
  kernels->setAttr(TargetAttr::attributeName,
                   TargetAttr::get(&session.context, session.target));
  for (gpu::GPUModuleOp module : modules)
    if (failed(merge(module, kernels)))
      return nullptr;
  return result;
}
