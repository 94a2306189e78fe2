//===- Session.cpp - What one compilation shares --------------------------===//

#include "Compiler/Session.h"

#include "Support/Text.h"
#include "gpuatomic/Compiler/Registration.h"
#include "gpuatomic/IR/Ops.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"
#include "llvm/Support/Process.h"

using namespace mlir;
using namespace gpuatomic;

/// Every dialect, since host code beside the kernels may use any.
static DialectRegistry getRegistry() {
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerAllGPUToLLVMIRTranslations(registry);
  registerDialect(registry);
  return registry;
}

Session::Session(llvm::MemoryBufferRef source, const Target &target,
                 const CompileOptions &options)
    : source(source), target(target), options(options),
      context(getRegistry(), MLIRContext::Threading::DISABLED),
      handler(&context, [this](Diagnostic &diagnostic) { print(diagnostic); }) {
  context.printOpOnDiagnostic(false);
  // A copy, for the parsers need a zero at the end, and bytecode its alignment.
  sources.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBufferCopy(source.getBuffer(),
                                           source.getBufferIdentifier()),
      llvm::SMLoc());
}

void Session::print(const Diagnostic &diagnostic) {
  llvm::raw_string_ostream stream(log);
  auto printLine = [&](const Diagnostic &line) {
    static constexpr StringLiteral severities[] = {"note", "warning", "error",
                                                   "remark"};
    auto place = line.getLocation()->findInstanceOf<FileLineColLoc>();
    stream << (place ? place.getFilename().getValue()
                     : source.getBufferIdentifier());
    if (place && place.getLine() > 0)
      stream << ':' << place.getLine() << ':' << place.getColumn();
    // Upstream's words for an op that no pattern takes mean little to a user.
    std::string text = line.str();
    StringRef message = text;
    stream << ": " << severities[static_cast<unsigned>(line.getSeverity())]
           << ": ";
    std::string op;
    if (message.consume_front("failed to legalize operation "))
      op = message.split(' ').first.rtrim(':').str();
    else if (message.contains("missing `LLVMTranslationDialectInterface`"))
      op = quote(message.rsplit(' ').second);
    if (op.empty())
      stream << message << '\n';
    else
      stream << op << ", in this form, cannot be compiled for " << target.name
             << '\n';
  };
  printLine(diagnostic);
  for (const Diagnostic &note : diagnostic.getNotes())
    printLine(note);
}

InFlightDiagnostic Session::emitError() {
  return mlir::emitError(UnknownLoc::get(&context));
}

LogicalResult Session::report(llvm::Error error) {
  if (error)
    return emitError() << llvm::toString(std::move(error));
  return success();
}

LogicalResult Session::run(ModuleOp module,
                           function_ref<void(OpPassManager &)> build) {
  PassManager pm(&context);
  pm.enableVerifier(!!llvm::sys::Process::GetEnv("GPUATOMIC_VERIFY_EACH"));
  if (llvm::sys::Process::GetEnv("GPUATOMIC_PRINT_IR"))
    pm.enableIRPrinting([](Pass *, Operation *) { return false; });
  build(pm);
  return pm.run(module);
}

void Session::notePreservedTypes(ModuleOp module) {
  module.walk([&](ModifyOp op) {
    if (op.getSubnormals() != Subnormals::Preserve)
      return;
    Type type = getElementTypeOrSelf(op.getType());
    if (auto complex = dyn_cast<ComplexType>(type))
      type = complex.getElementType();
    preservedTypes.insert(*getScalar(type));
  });
}
