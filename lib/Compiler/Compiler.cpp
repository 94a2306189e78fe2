//===- Compiler.cpp - From source to code for a device --------------------===//

#include "gpuatomic/Compiler/Compiler.h"

#include "Compiler/CompileMLIR.h"
#include "Compiler/LLVM/CompileLLVM.h"
#include "Compiler/Session.h"
#include "Support/Error.h"
#include "llvm/Support/thread.h"

using namespace mlir;
using namespace gpuatomic;

/// MLIR and LLVM recurse over nested code, deeper than a caller's stack may go.
constexpr unsigned stackBytes = 256 << 20;

static FailureOr<std::string> run(Session &session) {
  OutputKind emit = session.options.emit;
  bool isCUDA = session.target.api == Api::CUDA;
  if (emit == (isCUDA ? OutputKind::SPIRV : OutputKind::PTX))
    return session.emitError()
           << session.target.name << " runs "
           << (isCUDA ? "PTX; use --emit ptx" : "SPIR-V; use --emit spirv");
  if (Bundle::hasMagic(session.source.getBuffer()))
    return session.emitError() << "this is a bundle, which is compiled already";
  return isLLVMIR(session.source) ? compileLLVM(session) : compileMLIR(session);
}

llvm::Expected<std::string> gpuatomic::compile(llvm::MemoryBufferRef source,
                                               const Target &target,
                                               const CompileOptions &options,
                                               raw_ostream &log) {
  Session session(source, target, options);
  FailureOr<std::string> output;
  llvm::thread(std::optional(stackBytes), [&] {
    output = run(session);
  }).join();
  if (failed(output))
    return makeError(StringRef(session.getLog()).rtrim());
  log << session.getLog();
  return std::move(*output);
}
