//===- Signatures.cpp - A module's kernels and plans ----------------------===//

#include "Compiler/Signatures.h"

#include "Conversion/MemRefToPointers/KernelABI.h"
#include "IR/Collect.h"
#include "Support/Text.h"
#include "Transforms/Launch.h"
#include "Transforms/Ordinary/DynamicMemory.h"
#include "Transforms/Ordinary/Ordinary.h"
#include "gpuatomic/Analysis/Spaces.h"

using namespace mlir;
using namespace gpuatomic;

namespace {
/// The buffers whose elements are accessed through the words around them.
class WordAccesses {
public:
  explicit WordAccesses(gpu::GPUModuleOp module) {
    module.walk([&](AccessOp op) {
      if (op.getView() != View::Word || !getSpaces(op).contains(Space::Global))
        return;
      for (Value origin : getOrigins(op.getBase())) {
        arguments.insert(origin);
        untraced |= !isKernelArgument(origin) &&
                    getSpaces(origin).contains(Space::Global);
      }
    });
  }

  bool mayReach(Value argument, const Parameter &parameter) const {
    bool isNarrow = parameter.kind == Parameter::Kind::Pointer ||
                    (parameter.kind == Parameter::Kind::MemRef &&
                     getByteSize(parameter.type) < 4);
    return arguments.contains(argument) || (untraced && isNarrow);
  }

private:
  DenseSet<Value> arguments;
  bool untraced = false;
};
} // namespace

static void requireKnownSizes(std::optional<ArrayRef<int32_t>> sizes,
                              Expr::Op fact, StringRef attribute,
                              Kernel &kernel) {
  if (!sizes)
    return;
  std::string message = ("the kernel's " + attribute + " is ").str();
  llvm::raw_string_ostream stream(message);
  llvm::interleave(*sizes, stream, ",");
  for (auto [i, size] : llvm::enumerate(*sizes))
    kernel.requirements.push_back(
        {launch::equal(launch::fact(fact, i), size), message});
}

static LogicalResult addEntry(Kernel &kernel, gpu::GPUFuncOp entry,
                              const Launch &launch, const WordAccesses &words) {
  Step step = {entry.getName().str(), launch.grid, launch.block, {}};
  std::vector<Scratch> scratch;
  for (unsigned i = 0; i < entry.getNumArguments(); ++i) {
    FailureOr<Parameter> parameter = describeParameter(entry.getArgument(i));
    if (failed(parameter))
      return failure();
    Attribute value = entry.getArgAttr(i, valueAttrName);
    Attribute cells = entry.getArgAttr(i, scratchAttrName);
    FailureOr<Expr> expr = Expr();
    if (value || cells)
      expr = readExpr(entry, value ? value : cells);
    if (failed(expr))
      return failure();
    if (value) {
      step.arguments.push_back({false, getByteSize(parameter->type), *expr});
      continue;
    }
    llvm::append_range(step.arguments, getEntryArguments(*parameter, i));
    if (cells) {
      scratch.push_back({parameter->type, *expr});
      continue;
    }
    if (i >= kernel.parameters.size())
      kernel.parameters.push_back(*parameter);
    if (i < kernel.parameters.size())
      kernel.parameters[i].needsWholeWords |=
          words.mayReach(entry.getArgument(i), *parameter);
  }

  Expr sharedBytes = Expr::get(Expr::Op::SharedBytes);
  if (entry->hasAttr(sharedArgumentAttrName))
    step.arguments.push_back({false, 8, sharedBytes, /*isLocal=*/true});
  else if (!collect<gpu::DynamicSharedMemoryOp>(entry).empty())
    step.sharedBytes = launch.sharedBytes.value_or(sharedBytes);

  if (launch.isAfter) {
    kernel.after.push_back(std::move(step));
    return success();
  }
  kernel.variants.push_back({launch.conditions, std::move(step)});
  // The last variant is the user's own kernel, and its word stands.
  kernel.scratch = std::move(scratch);
  if (auto messages = entry->getAttrOfType<ArrayAttr>(assertionsAttrName))
    kernel.assertions = {messages.getAsValueRange<StringAttr>().begin(),
                         messages.getAsValueRange<StringAttr>().end()};
  kernel.passes = launch.passes;
  kernel.requirements = launch.requirements;
  if (auto limit = entry->getAttrOfType<IntegerAttr>(sharedLimitAttrName))
    kernel.requirements.push_back(
        {launch::apply(Expr::Op::Le, sharedBytes, limit.getInt()),
         "the kernel leaves room for " + formatBytes(limit.getInt()) +
             " of dynamic shared memory"});
  requireKnownSizes(entry.getKnownBlockSize(), Expr::Op::Block,
                    "known_block_size", kernel);
  requireKnownSizes(entry.getKnownGridSize(), Expr::Op::Grid, "known_grid_size",
                    kernel);
  return success();
}

FailureOr<std::vector<Kernel>>
gpuatomic::describeKernels(gpu::GPUModuleOp module) {
  WordAccesses words(module);
  std::vector<Kernel> kernels;
  llvm::StringMap<size_t> positions;
  for (auto entry : module.getOps<gpu::GPUFuncOp>()) {
    if (!entry.isKernel())
      continue;
    FailureOr<Launch> launch = Launch::read(entry);
    if (failed(launch))
      return failure();
    auto [position, isNew] =
        positions.try_emplace(launch->kernel, kernels.size());
    if (isNew)
      kernels.emplace_back().name = launch->kernel;
    if (failed(addEntry(kernels[position->second], entry, *launch, words)))
      return failure();
  }
  return kernels;
}
