//===- EmbedBundles.cpp - A gpu.module as a gpu.binary --------------------===//

#include "Compiler/EmbedBundles.h"

#include "Compiler/LLVM/InProcess.h"
#include "IR/Collect.h"
#include "gpuatomic/Analysis/TargetLookup.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace gpuatomic;

/// The compiler has a context of its own, and reports as text. This reports
/// each line again, at its place.
static void forward(StringRef log, gpu::GPUModuleOp module) {
  static const llvm::Regex form(
      "^(.*):([0-9]+):([0-9]+): (error|warning|remark|note): (.*)$");
  MLIRContext *context = module.getContext();
  std::optional<InFlightDiagnostic> last;
  for (StringRef line : llvm::split(log, '\n')) {
    SmallVector<StringRef> parts;
    Location loc = module.getLoc();
    auto [severity, message] = line.split(": ").second.split(": ");
    if (form.match(line, &parts)) {
      loc = FileLineColLoc::get(context, parts[1], std::stoul(parts[2].str()),
                                std::stoul(parts[3].str()));
      severity = parts[4];
      message = parts[5];
    }
    auto kind = llvm::StringSwitch<std::optional<DiagnosticSeverity>>(severity)
                    .Case("error", DiagnosticSeverity::Error)
                    .Case("warning", DiagnosticSeverity::Warning)
                    .Case("remark", DiagnosticSeverity::Remark)
                    .Default(std::nullopt);
    if (kind)
      last.emplace(context->getDiagEngine().emit(loc, *kind)) << message.str();
    else if (last && !line.empty())
      last->attachNote(loc) << (severity == "note" ? message : line).str();
  }
}

static FailureOr<std::string> compileModule(gpu::GPUModuleOp module,
                                            const Target &target,
                                            const CompileOptions &options) {
  std::string bytes, log;
  llvm::raw_string_ostream byteStream(bytes), logStream(log);
  OwningOpRef<ModuleOp> file = ModuleOp::create(module.getLoc());
  file->push_back(module->clone());
  if (failed(writeBytecodeToFile(*file, byteStream)))
    return failure();
  std::string bundle;
  if (llvm::Error error =
          compile({bytes, "kernels"}, target, options, logStream)
              .moveInto(bundle)) {
    forward(llvm::toString(std::move(error)), module);
    return failure();
  }
  forward(log, module);
  return bundle;
}

/// `mlir-translate` cannot read our attribute, and looks at no object's target.
/// The bundle names its own.
static gpu::ObjectAttr createObject(MLIRContext *context, StringRef bundle) {
  return gpu::ObjectAttr::get(spirv::getDefaultTargetEnv(context),
                              gpu::CompilationTarget::Binary,
                              StringAttr::get(context, bundle));
}

static bool hasKernel(gpu::GPUModuleOp module) {
  return !module.getOps<FunctionOpInterface>().empty();
}

namespace {
class EmbedBundles : public PassWrapper<EmbedBundles, OperationPass<ModuleOp>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(EmbedBundles)
  explicit EmbedBundles(CompileOptions options) : options(std::move(options)) {}

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<spirv::SPIRVDialect>();
  }

  void runOnOperation() override {
    TargetLookup targets;
    for (auto module : collect<gpu::GPUModuleOp>(getOperation())) {
      if (hasKernel(module) && failed(embed(module, targets.find(module))))
        signalPassFailure();
      module.erase();
    }
  }

private:
  LogicalResult embed(gpu::GPUModuleOp module, const Target *target) {
    if (!target)
      return failure();
    FailureOr<std::string> bundle = compileModule(module, *target, options);
    if (failed(bundle))
      return failure();
    OpBuilder builder(module);
    gpu::BinaryOp::create(
        builder, module.getLoc(), module.getName(), nullptr,
        ArrayRef<Attribute>(createObject(&getContext(), *bundle)));
    return success();
  }

  CompileOptions options;
};

struct TargetModel : gpu::TargetAttrInterface::FallbackModel<TargetModel> {
  std::optional<SmallVector<char, 0>>
  serializeToObject(Attribute attr, Operation *op,
                    const gpu::TargetOptions &given) const {
    auto [allocator, words] = given.tokenizeCmdOptions();
    SmallVector<StringRef> flags(words.begin(), words.end());
    // A bundle can carry the further launches that a module alone cannot.
    bool isReproducible = llvm::is_contained(flags, "--reproducible");
    llvm::erase(flags, "--reproducible");
    llvm::Expected<Invocation> invocation = Invocation::parse(flags);
    std::string fault =
        invocation ? "" : llvm::toString(invocation.takeError());
    if (fault.empty() && (invocation->target || invocation->atomics))
      fault = "the attribute names the target and its atomics, not a flag";
    if (given.getCompilationTarget() < gpu::CompilationTarget::Binary)
      fault = "a #gpuatomic.target gives only a bundle; leave `format` out";
    if (!fault.empty()) {
      emitError(op->getLoc(), fault);
      return std::nullopt;
    }
    invocation->options.emit = OutputKind::Bundle;
    invocation->options.reproducible = isReproducible;
    FailureOr<std::string> bundle =
        compileModule(cast<gpu::GPUModuleOp>(op),
                      cast<TargetAttr>(attr).getTarget(), invocation->options);
    if (failed(bundle))
      return std::nullopt;
    return SmallVector<char, 0>(bundle->begin(), bundle->end());
  }

  Attribute createObject(Attribute attr, Operation *,
                         const SmallVector<char, 0> &bundle,
                         const gpu::TargetOptions &) const {
    return ::createObject(attr.getContext(), {bundle.data(), bundle.size()});
  }
};
} // namespace

std::unique_ptr<Pass>
gpuatomic::createEmbedBundlesPass(const CompileOptions &options) {
  return std::make_unique<EmbedBundles>(options);
}

void gpuatomic::registerTargetInterface(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, GPUAtomicDialect *) {
    TargetAttr::attachInterface<TargetModel>(*context);
  });
  // No dialect can be loaded while a pass runs.
  registry.addExtension(
      +[](MLIRContext *context, GPUAtomicDialect *, gpu::GPUDialect *) {
        context->loadDialect<spirv::SPIRVDialect>();
      });
}
