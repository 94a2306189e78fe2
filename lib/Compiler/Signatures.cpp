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

/// Describes the entry point's arguments, which are the kernel's too.
static FailureOr<Step> describeStep(Kernel &kernel, const Launch &launch,
                                    const WordAccesses &words) {
  gpu::GPUFuncOp entry = launch.entry;
  Step step = {entry.getName().str(), launch.grid, launch.block, {}};
  kernel.scratch.clear();
  for (unsigned i = 0; i < entry.getNumArguments(); ++i) {
    FailureOr<Parameter> parameter = describeParameter(entry.getArgument(i));
    if (failed(parameter))
      return failure();
    Attribute value = entry.getArgAttr(i, valueAttrName);
    Attribute cells = entry.getArgAttr(i, scratchAttrName);
    FailureOr<Expr> expr = Expr();
    if (value || cells)
      expr = readExpr(entry.getLoc(), value ? value : cells);
    if (failed(expr))
      return failure();
    if (value) {
      step.arguments.push_back({false, getByteSize(parameter->type), *expr});
      continue;
    }
    llvm::append_range(step.arguments, getEntryArguments(*parameter, i));
    if (cells) {
      kernel.scratch.push_back(
          {parameter->type, *expr, !!entry.getArgAttr(i, leftZeroAttrName)});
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
  return step;
}

static FailureOr<Kernel> describeKernel(const LaunchPlan &plan,
                                        const WordAccesses &words) {
  Kernel kernel;
  kernel.name = plan.kernel;
  for (const Launch &launch : plan.after) {
    FailureOr<Step> step = describeStep(kernel, launch, words);
    if (failed(step))
      return failure();
    kernel.after.push_back(std::move(*step));
  }
  for (const Launch &launch : plan.variants) {
    FailureOr<Step> step = describeStep(kernel, launch, words);
    if (failed(step))
      return failure();
    kernel.variants.push_back({launch.conditions, std::move(*step)});
  }

  // The last variant is the user's own kernel, and its word stands.
  gpu::GPUFuncOp entry = plan.variants.back().entry;
  if (auto messages = entry->getAttrOfType<ArrayAttr>(assertionsAttrName))
    kernel.assertions = {messages.getAsValueRange<StringAttr>().begin(),
                         messages.getAsValueRange<StringAttr>().end()};
  kernel.passes = plan.passes;
  kernel.requirements = plan.requirements;
  if (auto limit = entry->getAttrOfType<IntegerAttr>(sharedLimitAttrName))
    kernel.requirements.push_back(
        {launch::apply(Expr::Op::Le, Expr::get(Expr::Op::SharedBytes),
                       limit.getInt()),
         "the kernel leaves room for " + formatBytes(limit.getInt()) +
             " of dynamic shared memory"});
  requireKnownSizes(entry.getKnownBlockSize(), Expr::Op::Block,
                    "known_block_size", kernel);
  requireKnownSizes(entry.getKnownGridSize(), Expr::Op::Grid, "known_grid_size",
                    kernel);
  return kernel;
}

FailureOr<std::vector<Kernel>>
gpuatomic::describeKernels(gpu::GPUModuleOp module) {
  WordAccesses words(module);
  FailureOr<std::vector<LaunchPlan>> plans = LaunchPlan::read(module);
  if (failed(plans))
    return failure();
  std::vector<Kernel> kernels;
  for (const LaunchPlan &plan : *plans) {
    FailureOr<Kernel> kernel = describeKernel(plan, words);
    if (failed(kernel))
      return failure();
    kernels.push_back(std::move(*kernel));
  }
  return kernels;
}
